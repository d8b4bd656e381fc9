"""Short, stable names for pieces of text."""

try:
    from _blake2 import blake2b  # Unlike `hashlib`, this does not load OpenSSL, which is slow.
except ImportError:
    from hashlib import blake2b


def digest(*parts: object) -> str:
    """Return ten hex digits. The chance that two of 20,000 entries share them is 1 in 5,000."""
    joined = "\0".join(map(str, parts))
    return blake2b(joined.encode(errors="surrogatepass"), digest_size=5).hexdigest()
