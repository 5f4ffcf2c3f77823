"""Why a socket could not be bound, in the same words on every system."""

import errno

# Windows has numbers of its own for these, which `os.strerror` does not know.
_CAUSES = {
    errno.EADDRINUSE: "Address already in use",
    errno.EADDRNOTAVAIL: "This machine has no such address",
    errno.EACCES: "Permission denied, or the port is reserved",
}


def bind_failure(error: OSError) -> str:
    return _CAUSES.get(error.errno or 0) or error.strerror or str(error)
