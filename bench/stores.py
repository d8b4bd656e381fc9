"""Invented memory of a given size, half of it Chinese, with entries about as long as real ones."""

import random
from pathlib import Path

ENGLISH = (
    "cache queue deploy build schema index token route handler worker client server migration"
    " fixture timeout retry header session payment order refund invoice coupon search upload"
    " locale bundle lint release branch config flag metric alert replica backup gateway webhook"
    " must should runs before after only never always when with without from through until"
)
CHINESE = (
    "订单库存支付退款发票优惠接口缓存队列部署构建迁移测试日志配置发布分支回调"
    "网关超时重试用户权限数据前端页面路由组件样式文档脚本环境版本依赖服务任务状态校验"
)
SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]


def entry(rng: random.Random) -> str:
    def name() -> str:
        return "".join(rng.choices(SYLLABLES, k=3))

    if rng.random() < 0.5:
        words = [*rng.choices(ENGLISH.split(), k=rng.randint(8, 24)), name(), name(), name()]
        rng.shuffle(words)
        return " ".join(words).capitalize()
    clauses = (
        "".join(rng.choices(CHINESE, k=rng.randint(8, 20))) for _ in range(rng.randint(3, 10))
    )
    return f"{name()}：{'，'.join(clauses)}（见 {name()}）"


def fill(home: Path, project: Path, entries: int, files: int) -> None:
    """Two AtomCode files and two user files; the rest are repo files."""
    rng = random.Random(entries)
    paths = [
        home / ".atomcode/memory.md",
        project / ".atomcode/memory.md",
        home / "memdeck/memories/preferences.md",
        home / "memdeck/memories/debugging.md",
    ]
    paths += [project / f".memories/repo/topic{n}-notes.md" for n in range(files - len(paths))]
    for number, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (f"- E{number}x{n} {entry(rng)}\n" for n in range(entries // files))
        path.write_text("".join(lines), "utf-8")
    (home / "memdeck/settings.toml").write_text('atomcode_rules = "5.2"\n')
