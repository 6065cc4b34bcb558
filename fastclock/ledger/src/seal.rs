//! For files that only speed things up: a hash on the first line shows whether the rest can be believed.

use isosceles_shared::sha256;

pub(crate) fn seal(content: &[u8]) -> Vec<u8> {
    [sha256(content).as_bytes(), b"\n", content].concat()
}

pub(crate) fn unseal(file: &[u8]) -> Option<&[u8]> {
    first_line(file).filter(|(hash, content)| sha256(content).as_bytes() == *hash).map(|(_, content)| content)
}

/// With the rest.
pub(crate) fn first_line(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    memchr::memchr(b'\n', bytes).map(|end| (&bytes[..end], &bytes[end + 1..]))
}
