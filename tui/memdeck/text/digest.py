"""Short, stable names for pieces of text."""

try:
    from _blake2 import blake2b  # The same one, without the OpenSSL that `hashlib` loads first.
except ImportError:
    from hashlib import blake2b


def digest(*parts: object) -> str:
    """Ten hex digits: among 20,000 entries, two collide in one store of 5,000."""
    joined = "\0".join(map(str, parts))
    return blake2b(joined.encode(errors="surrogatepass"), digest_size=5).hexdigest()
