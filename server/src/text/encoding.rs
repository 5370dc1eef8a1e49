//! Recovers text that was saved in another encoding than UTF-8.

/// The text of a UTF-16 file: one with a byte order mark, or mostly ASCII with a NUL beside each character.
pub fn utf16(bytes: &[u8]) -> Option<String> {
    let (encoding, mark) = encoding_rs::Encoding::for_bom(bytes).or(match bytes {
        [1..0x80, 0, 1..0x80, 0, ..] => Some((encoding_rs::UTF_16LE, 0)),
        [0, 1..0x80, 0, 1..0x80, ..] => Some((encoding_rs::UTF_16BE, 0)),
        _ => None,
    })?;
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..])?;
    (encoding != encoding_rs::UTF_8 && !text.contains('\0')).then(|| text.into_owned())
}

/// `bytes` with everything that is not UTF-8 read as Windows-1252, the usual "ANSI" of Western editors.
pub fn windows_1252(bytes: &[u8]) -> String {
    let decode = |stray| encoding_rs::WINDOWS_1252.decode_without_bom_handling(stray).0;
    bytes.utf8_chunks().flat_map(|chunk| [chunk.valid().into(), decode(chunk.invalid())]).collect()
}
