"""libsodium's ChaCha20-Poly1305, for kernels. Both functions return 0 on success."""

from nacl._sodium import ffi, lib

from jetfall.shared.compiled.native import CInt, c_function

lib.sodium_init()  # picks the fastest code for this processor


def _address_in_libsodium(name: str) -> int:
    return int(ffi.cast("uintptr_t", ffi.addressof(lib, name)))


@c_function(_address_in_libsodium)
def crypto_aead_chacha20poly1305_ietf_encrypt(
    sealed: int,
    sealed_size_out: int,
    plain: int,
    plain_size: int,
    header: int,
    header_size: int,
    unused: int,
    nonce: int,
    key: int,
) -> CInt:
    raise NotImplementedError


@c_function(_address_in_libsodium)
def crypto_aead_chacha20poly1305_ietf_decrypt(
    plain: int,
    plain_size_out: int,
    unused: int,
    sealed: int,
    sealed_size: int,
    header: int,
    header_size: int,
    nonce: int,
    key: int,
) -> CInt:
    raise NotImplementedError
