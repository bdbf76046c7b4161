//! The smallest valid file of each common media type, for an agent that takes only files.
//! Used by [`super::input`].

use std::io::Write;

use flate2::{Compression, Crc, write::ZlibEncoder};

/// File extensions and their media types. The first of a type names its sample.
const TYPES: [(&str, &str); 21] = [
    ("txt", "text/plain"),
    ("json", "application/json"),
    ("pdf", "application/pdf"),
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("svg", "image/svg+xml"),
    ("wav", "audio/wav"),
    ("mp3", "audio/mpeg"),
    ("mp4", "video/mp4"),
    ("csv", "text/csv"),
    ("md", "text/markdown"),
    ("html", "text/html"),
    ("xml", "application/xml"),
    ("yaml", "application/yaml"),
    ("zip", "application/zip"),
    (
        "docx",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ),
    (
        "xlsx",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ),
    ("bin", "application/octet-stream"),
];

pub fn media_type_of(extension: &str) -> &'static str {
    let known = TYPES.iter().find(|(known, _)| *known == extension);
    known.map_or("application/octet-stream", |(_, media_type)| media_type)
}

/// A media type that fits this input mode, a file name, and the content. A type with no sample
/// gets a line of text.
pub fn of(mode: &str) -> (String, String, Vec<u8>) {
    let media_type = match mode {
        "image/*" | "image" => "image/png",
        "audio/*" | "audio" => "audio/wav",
        "video/*" | "video" => "video/mp4",
        _ if !mode.contains('/') || mode.ends_with("/*") => media_type_of(mode),
        _ => mode,
    };
    let bytes = match media_type {
        "application/pdf" => pdf(),
        "image/png" => png(),
        "image/jpeg" | "image/jpg" => jpeg(),
        "audio/wav" | "audio/wave" | "audio/x-wav" => wav(),
        "image/svg+xml" => {
            br#"<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>"#.into()
        }
        "application/xml" | "text/xml" | "text/html" => b"<p>hello</p>\n".into(),
        "text/csv" => b"greeting\nhello\n".into(),
        _ => b"hello\n".into(),
    };
    let known = TYPES.iter().find(|(_, known)| *known == media_type);
    let extension = known.map_or("bin", |(extension, _)| extension);
    (media_type.to_owned(), format!("sample.{extension}"), bytes)
}

/// One page that says "hello".
fn pdf() -> Vec<u8> {
    let content = "BT /F1 12 Tf 20 40 Td (hello) Tj ET";
    let stream = format!(
        "<< /Length {} >>\nstream\n{content}\nendstream",
        content.len()
    );
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 100 100] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
        &stream,
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ];
    let size = objects.len() + 1;
    let mut body = String::from("%PDF-1.4\n");
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (index, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", body.len());
        body += &format!("{} 0 obj\n{object}\nendobj\n", index + 1);
    }
    let start = body.len();
    format!("{body}{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n")
        .into()
}

/// One grey pixel.
fn png() -> Vec<u8> {
    let mut pixels = ZlibEncoder::new(Vec::new(), Compression::default());
    let pixels = pixels.write_all(&[0, 128]).and_then(|()| pixels.finish());
    let header = [0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0, 0, 0];
    let chunks = [
        (b"IHDR", &header[..]),
        (b"IDAT", &pixels.unwrap_or_default()),
        (b"IEND", &[]),
    ];
    let mut bytes = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, content) in chunks {
        let (named, mut sum) = ([name, content].concat(), Crc::new());
        sum.update(&named);
        bytes.extend((content.len() as u32).to_be_bytes());
        bytes.extend(named);
        bytes.extend(sum.sum().to_be_bytes());
    }
    bytes
}

/// One grey pixel: flat quantization, and Huffman tables of one code each.
fn jpeg() -> Vec<u8> {
    let table = |class: u8| [&[0xff, 0xc4, 0, 20, class, 1][..], &[0; 16]].concat();
    let segments: [&[u8]; 6] = [
        &[0xff, 0xd8, 0xff, 0xdb, 0, 67, 0],
        &[1; 64],
        &[0xff, 0xc0, 0, 11, 8, 0, 1, 0, 1, 1, 1, 0x11, 0],
        &table(0x00),
        &table(0x10),
        &[0xff, 0xda, 0, 8, 1, 1, 0, 0, 63, 0, 0x3f, 0xff, 0xd9],
    ];
    segments.concat()
}

/// A tenth of a second of silence, in mono at 8 kHz and 16 bits.
fn wav() -> Vec<u8> {
    const BYTES: u32 = 1600;
    let pieces: [&[u8]; 9] = [
        b"RIFF",
        &(36 + BYTES).to_le_bytes(),
        b"WAVEfmt \x10\0\0\0\x01\0\x01\0",
        &8000_u32.to_le_bytes(),
        &16000_u32.to_le_bytes(),
        b"\x02\0\x10\0",
        b"data",
        &BYTES.to_le_bytes(),
        &[0; BYTES as usize],
    ];
    pieces.concat()
}
