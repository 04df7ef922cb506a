//! Reading text files however they were saved, and the folders of paths.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use flate2::bufread::MultiGzDecoder;

use crate::error::{FileError, Result};

const MAX_BYTES: u64 = 512 << 20;
const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// A bare file name has the empty path for a folder, which the system does not know.
pub fn openable(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// The last part of `path`, for a message.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The path that a file would have if it were not gzipped.
pub fn without_gz(path: &Path) -> std::path::PathBuf {
    if path.extension().is_some_and(|last| last.eq_ignore_ascii_case("gz")) {
        path.with_extension("")
    } else {
        path.into()
    }
}

/// Whether the extension, under any `.gz`, is one of these in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    without_gz(path).extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// The file's name without its extension or any `.gz`.
pub fn stem_of(path: &Path) -> String {
    without_gz(path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode(&read_bytes(path)?))
}

/// The whole file, unpacked if it is gzipped.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let too_large = || FileError::new(path, "the log is larger than 512 MiB; split it into smaller files");
    if is_too_large(path)? {
        return Err(too_large());
    }
    // A pipe has no length, and a running agent's log may grow.
    let bytes = read_start(path, MAX_BYTES + 1)?;
    if bytes.len() as u64 > MAX_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// Told without holding the file in memory.
fn is_too_large(path: &Path) -> Result<bool> {
    /// Gzip packs nothing more tightly than this.
    const TIGHTEST_PACKING: u64 = 1032;
    let size = path.metadata().map_or(0, |metadata| metadata.len());
    if size > MAX_BYTES || size * TIGHTEST_PACKING <= MAX_BYTES {
        return Ok(size > MAX_BYTES);
    }
    with_content(path, |content, is_packed| {
        Ok(is_packed && io::copy(&mut content.take(MAX_BYTES + 1), &mut io::sink())? > MAX_BYTES)
    })
}

/// Up to `limit` bytes from the start of the file, unpacked if it is gzipped.
pub fn read_start(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    with_content(path, |content, _| content.take(limit).read_to_end(&mut bytes))?;
    Ok(bytes)
}

/// Blank lines do not count. `false` for a file that is too large to be read at all.
pub fn has_more_lines_than(path: &Path, most: usize) -> Result<bool> {
    if is_too_large(path)? {
        return Ok(false);
    }
    with_content(path, |content, _| {
        let (mut lines, mut has_text) = (0, false);
        while let block @ [_, ..] = content.fill_buf()? {
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', block) {
                lines += usize::from(std::mem::take(&mut has_text) || !is_blank(&block[start..end]));
                start = end + 1;
            }
            has_text |= !is_blank(&block[start..]);
            if lines + usize::from(has_text) > most {
                return Ok(true);
            }
            let len = block.len();
            content.consume(len);
        }
        Ok(false)
    })
}

fn is_blank(line: &[u8]) -> bool {
    line.iter().all(|&byte| byte <= b' ')
}

/// Gives `read` the file's content, and whether that is being unpacked.
fn with_content<T>(path: &Path, read: impl FnOnce(&mut dyn BufRead, bool) -> io::Result<T>) -> Result<T> {
    let io_error = |error: io::Error| FileError::io(path, &error);
    let mut file = BufReader::new(File::open(path).map_err(io_error)?);
    if !file.fill_buf().map_err(io_error)?.starts_with(&GZIP_SIGNATURE) {
        return read(&mut file, false).map_err(io_error);
    }
    let damaged = |error| FileError::new(path, format!("its gzip data is damaged ({error}); copy the file again"));
    read(&mut BufReader::with_capacity(1 << 16, MultiGzDecoder::new(file)), true).map_err(damaged)
}

/// Text in the encoding that a browser would take it for, without its byte order mark and with `\n` for every line end.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = likely_encoding(bytes).decode(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}

fn likely_encoding(bytes: &[u8]) -> &'static Encoding {
    /// The detector is slow, and has its answer long before this much past the first byte that is not ASCII.
    const SAMPLE_BYTES: usize = 4096;
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES)];
    // The detector says the same of these, but only after weighing every other encoding.
    if str::from_utf8(sample).is_ok() {
        return encoding_rs::UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    detector.guess(None, Utf8Detection::Allow)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn text_is_decoded_however_it_was_saved() {
        let text = "\u{feff}It’s señor";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), &little, &big, b"It\x92s se\xf1or"] {
            assert_eq!(decode(bytes), "It’s señor");
        }
        let romanian = "Mulţumesc, şi vă doresc o zi bună.";
        assert_eq!(decode(&encoding_rs::WINDOWS_1250.encode(romanian).0), romanian);
        assert_eq!(decode(b"one\rtwo\r\n"), "one\ntwo\n");
    }

    #[test]
    fn a_gzipped_file_is_unpacked_and_a_cut_one_is_refused() {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(b"one line\n").unwrap();
        let (packed, file) = (packer.finish().unwrap(), tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&file, &packed).unwrap();
        assert_eq!(read_text(file.path()).unwrap(), "one line\n");
        std::fs::write(&file, &packed[..packed.len() - 10]).unwrap();
        assert!(read_text(file.path()).unwrap_err().cause.contains("gzip"));
    }

    #[test]
    fn an_oversized_file_is_refused_unread() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(MAX_BYTES + 1).unwrap();
        assert!(read_text(file.path()).unwrap_err().cause.contains("512 MiB"));
    }

    #[test]
    fn lines_are_counted_across_blocks_and_without_the_blank_ones() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("{}{}\n \r\n\nlast", "one\n".repeat(5000), "long".repeat(5000))).unwrap();
        assert_eq!([5001, 5002].map(|most| has_more_lines_than(file.path(), most).unwrap()), [true, false]);
    }

    #[test]
    fn gz_is_no_part_of_a_name() {
        let path = Path::new("logs/call.7.JSONL.gz");
        assert_eq!((stem_of(path).as_str(), has_extension(path, &["jsonl"])), ("call.7", true));
    }
}
