"""Every call that differs between Unix and Windows.

Every hook imports this module, so what a hook does not need is imported where it is used.
"""

import contextlib
import os
import shlex
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

IS_WINDOWS = sys.platform == "win32"
NO_HOOKS = "MEMDECK_NO_HOOKS"
"""Set for a program that memdeck starts, so that memdeck's own hooks in it do nothing."""
_HANG_UP_SECONDS = 3

if sys.platform == "win32":
    import msvcrt
    import subprocess

    OPEN_PLAIN = os.O_BINARY
    OPEN_NO_FOLLOW = 0
    REPLACES_OPEN_FILES = False

    def try_lock(fd: int) -> bool:
        try:
            msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

    def copy_owner(fd: int, like: os.stat_result) -> None:
        """Do nothing: a new file inherits its folder's access list."""

    def sync_folder(folder: Path) -> None:
        """Do nothing: Windows cannot open a folder to flush it."""

    def kill_tree(pid: int) -> None:
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True, check=False)

    def join_command(words: Sequence[str]) -> str:
        return subprocess.list2cmdline(words)

    def split_command(command: str) -> list[str]:
        return [word.strip('"') for word in shlex.split(command, posix=False)]

else:
    import fcntl

    # Opening a FIFO would otherwise wait for a writer.
    OPEN_PLAIN = os.O_NONBLOCK
    OPEN_NO_FOLLOW = os.O_NOFOLLOW
    REPLACES_OPEN_FILES = True

    def try_lock(fd: int) -> bool:
        try:
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def copy_owner(fd: int, like: os.stat_result) -> None:
        with contextlib.suppress(PermissionError):
            os.fchown(fd, like.st_uid, like.st_gid)

    def sync_folder(folder: Path) -> None:
        # The rename has happened; some file systems just cannot flush a folder.
        with contextlib.suppress(OSError):
            fd = os.open(folder, os.O_RDONLY)
            try:
                flush_to_disk(fd)
            finally:
                os.close(fd)

    def kill_tree(pid: int) -> None:
        """Kill a process that leads a session of its own, and all that it started."""
        import signal

        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)

    def join_command(words: Sequence[str]) -> str:
        return shlex.join(words)

    def split_command(command: str) -> list[str]:
        return shlex.split(command)


def wait_for_writers(fd: int, seconds: float) -> None:
    """Wait until no process has this file open for writing, where the system can tell."""
    if sys.platform == "linux":
        import signal

        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                # A read lease is granted only without writers. Its default signal would kill us.
                fcntl.fcntl(fd, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(fd, fcntl.F_SETLEASE, fcntl.F_RDLCK)
                fcntl.fcntl(fd, fcntl.F_SETLEASE, fcntl.F_UNLCK)
                return
            except BlockingIOError:
                time.sleep(0.001)
            except OSError:
                break
    time.sleep(0.002)


def flush_to_disk(fd: int) -> None:
    """Wait until a file's data would survive a loss of power."""
    if sys.platform == "darwin":
        # There, fsync stops at the drive's cache. Some file systems offer nothing better.
        with contextlib.suppress(OSError):
            fcntl.fcntl(fd, fcntl.F_FULLFSYNC)
            return
    os.fsync(fd)


def on_termination(leave: Callable[[int], object]) -> None:
    """Have the running event loop call `leave` with SIGTERM or SIGHUP, instead of dying at once."""
    if sys.platform != "win32":
        import asyncio
        import signal

        for number in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, leave, number)
        # After a hang-up the terminal may be gone, and the loop may block for ever on writing to
        # it. So an alarm ends the process. The loop still hears of SIGHUP, by its wake-up pipe.
        signal.signal(signal.SIGHUP, lambda _number, _frame: signal.alarm(_HANG_UP_SECONDS))


def exit_on_termination() -> None:
    """Raise `SystemExit` at SIGTERM or SIGHUP, so that clean-up runs where there is no loop yet."""
    if sys.platform != "win32":
        import signal

        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda number, _frame: sys.exit(128 + number))


def prepare_terminal() -> None:
    """Call before importing Textual: the kitty keyboard protocol garbles input methods."""
    if sys.platform != "win32":
        os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")


def hold_keys() -> list[Any]:
    """Let typed keys wait in the terminal, unseen and as they are. Return its mode until now."""
    if sys.platform == "win32":
        return []
    import termios
    import tty

    before, mode = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
    mode[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN | termios.ISIG)
    mode[tty.IFLAG] &= ~(termios.ICRNL | termios.IXON)
    termios.tcsetattr(sys.stdin, termios.TCSANOW, mode)
    return before


def restore_keys(mode: list[Any]) -> None:
    """Give the terminal a mode from `hold_keys`, and drop the keys that wait."""
    if sys.platform != "win32":
        import termios

        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, mode)


def find_program(name: str) -> str | None:
    """Return a program's full path. Unlike Windows' own search, this skips the working folder."""
    file_name = f"{name}.exe" if IS_WINDOWS else name
    for folder in filter(os.path.isabs, os.get_exec_path()):
        path = os.path.join(folder, file_name)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    return None


def default_editor() -> str:
    return "notepad" if sys.platform == "win32" else "vi"


def application_data() -> Path:
    """Return the folder where desktop applications such as VS Code keep their settings."""
    if sys.platform == "win32":
        return Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def machine_settings(name: str, display_name: str) -> Path | None:
    """Return the folder where an administrator configures a program.

    A redirected home means a sandbox, which the machine's settings must not reach, so it has none.
    """
    if sys.platform == "win32":
        is_own_home = Path.home() / "AppData/Roaming" == application_data()
        folder = Path(os.environ.get("PROGRAMFILES", "C:/Program Files"), display_name)
    else:
        import pwd

        try:
            is_own_home = Path(pwd.getpwuid(os.getuid()).pw_dir) == Path.home()
        except KeyError:
            is_own_home = True
        is_mac = sys.platform == "darwin"
        folder = (
            Path("/Library/Application Support", display_name) if is_mac else Path("/etc", name)
        )
    return folder if is_own_home else None


def short_path(path: str) -> str:
    """Return Windows' 8.3 form of a path, which has no spaces, or else the path itself."""
    if sys.platform == "win32":
        import ctypes

        buffer = ctypes.create_unicode_buffer(32_768)
        if ctypes.windll.kernel32.GetShortPathNameW(path, buffer, len(buffer)):
            return buffer.value
    return path


def local_application_data() -> Path | None:
    """Return %LOCALAPPDATA% on Windows, and `None` elsewhere."""
    local = os.environ.get("LOCALAPPDATA") if sys.platform == "win32" else None
    return Path(local) if local else None
