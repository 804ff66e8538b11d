//! Decoding files and output as Windows and its editors write them.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use encoding_rs::{EUC_KR, Encoding, UTF_16BE, UTF_16LE};

const LARGEST_TEXT_FILE: u64 = 64 << 20;

/// The encoding assumed for text that is not Unicode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodePage(&'static Encoding);

impl Default for CodePage {
    fn default() -> Self {
        Self(EUC_KR)
    }
}

impl FromStr for CodePage {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let lower = name.to_lowercase();
        let label = match lower.as_str() {
            "cp949" | "ms949" | "uhc" => "euc-kr",
            "cp932" => "shift_jis",
            "cp936" => "gbk",
            "cp950" => "big5",
            "cp874" => "windows-874",
            other => other,
        };
        Encoding::for_label_no_replacement(label.as_bytes())
            .filter(|encoding| encoding.is_ascii_compatible())
            .map(Self)
            .ok_or_else(|| {
                format!("unknown code page `{name}`; try cp949, cp932, cp936, cp950 or cp1252")
            })
    }
}

impl CodePage {
    pub fn name(self) -> &'static str {
        if self.0 == EUC_KR {
            "CP949"
        } else {
            self.0.name()
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        self.0.decode_without_bom_handling(bytes).0
    }

    pub fn encode(self, text: &str) -> Cow<'_, [u8]> {
        self.0.encode(text).0
    }

    /// Whether text that is valid UTF-8 is more likely this code page. 345 Hangul syllables in CP949
    /// also read as UTF-8, as rare letters: `홍` as `ȫ`. Accented Latin, Greek and Russian stay UTF-8.
    pub fn explains_better(self, text: &str) -> bool {
        let is_rare = |letter: char| matches!(letter, '\u{180}'..='\u{217}' | '\u{21c}'..='\u{2ff}' | 'ũ' | 'ĳ' | 'ĸ');
        self.0 == EUC_KR
            && text.chars().any(is_rare)
            && self
                .decode(text.as_bytes())
                .chars()
                .all(|letter| letter.is_ascii() || matches!(letter, '가'..='힣'))
    }
}

pub struct Decoded {
    /// With LF line ends and no byte-order mark.
    pub text: String,
    /// The encoding's name, unless it was UTF-8.
    pub encoding: Option<&'static str>,
}

/// Decodes a whole file. Never fails: a stray byte becomes U+FFFD.
pub fn decode(bytes: &[u8], code_page: CodePage) -> Decoded {
    let (text, encoding) = match (
        Encoding::for_bom(bytes).or_else(|| utf16_without_bom(bytes)),
        str::from_utf8(bytes),
    ) {
        (Some((encoding, bom)), _) => {
            let text = encoding.decode_without_bom_handling(&bytes[bom..]).0;
            (text, (encoding != encoding_rs::UTF_8).then_some("UTF-16"))
        }
        (None, Ok(text)) if !code_page.explains_better(text) => (text.into(), None),
        (None, Ok(_)) => (code_page.decode(bytes), Some(code_page.name())),
        (None, Err(_)) => {
            // Editors leave files with lines in both encodings.
            let whole = code_page.decode(bytes);
            let text = if whole.contains('\u{fffd}') {
                decode_lines(bytes, code_page).into()
            } else {
                whole
            };
            (text, Some(code_page.name()))
        }
    };
    let text = text.trim_end_matches('\u{1a}');
    let text = if text.contains('\r') {
        text.replace("\r\r\n", "\n")
            .replace("\r\n", "\n")
            .replace('\r', "\n")
    } else {
        text.into()
    };
    Decoded { text, encoding }
}

fn utf16_without_bom(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    match bytes {
        [1..=127, 0, 1..=127, 0, ..] => Some((UTF_16LE, 0)),
        [0, 1..=127, 0, 1..=127, ..] => Some((UTF_16BE, 0)),
        _ => None,
    }
}

/// Decodes what a program printed, keeping its line ends.
pub fn decode_output(bytes: &[u8], code_page: CodePage) -> Cow<'_, str> {
    match (Encoding::for_bom(bytes), str::from_utf8(bytes)) {
        (Some((encoding, bom)), _) => encoding.decode_without_bom_handling(&bytes[bom..]).0,
        (None, Ok(text)) => text.into(),
        (None, Err(_)) => decode_lines(bytes, code_page).into(),
    }
}

fn decode_lines(bytes: &[u8], code_page: CodePage) -> String {
    let damage = |text: &str| text.matches('\u{fffd}').count();
    let decode_line = |line| match String::from_utf8_lossy(line) {
        Cow::Borrowed(text) => Cow::Borrowed(text),
        Cow::Owned(lossy) => {
            let legacy = code_page.decode(line);
            if damage(&legacy) < damage(&lossy) {
                legacy
            } else {
                lossy.into()
            }
        }
    };
    bytes
        .split_inclusive(|&byte| byte == b'\n')
        .map(decode_line)
        .collect()
}

/// Reads a text file that a person saved.
pub fn read_file(path: &Path, code_page: CodePage) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST_TEXT_FILE + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.len() as u64 <= LARGEST_TEXT_FILE,
        "{} is larger than the limit of 64 MiB",
        path.display()
    );
    Ok(decode(&bytes, code_page).text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "// 빙고\nint x;\n";
        let windows = text.replace('\n', "\r\n");
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let forms = [
            [b"\xef\xbb\xbf", windows.as_bytes()].concat(),
            EUC_KR.encode(&windows).0.into_owned(),
            [b"\xff\xfe", &utf16[..]].concat(),
            utf16,
            text.replace('\n', "\r").into_bytes(),
        ];
        for bytes in forms {
            assert_eq!(decode(&bytes, CodePage::default()).text, text);
        }
    }

    #[test]
    fn hangul_that_also_reads_as_utf8_is_hangul() {
        for word in ["체크", "홍"] {
            assert_eq!(
                decode(&EUC_KR.encode(word).0, CodePage::default()).text,
                word
            );
        }
        assert_eq!(
            decode("Müller café".as_bytes(), CodePage::default()).text,
            "Müller café"
        );
    }

    #[test]
    fn a_stray_byte_spoils_only_itself() {
        let bytes = ["빙고 ".as_bytes(), b"\xff\n", &EUC_KR.encode("승리\n").0].concat();
        assert_eq!(
            decode_output(&bytes, CodePage::default()),
            "빙고 \u{fffd}\n승리\n"
        );
    }
}
