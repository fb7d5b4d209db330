//! Pictures of eight bits a channel.

use std::io;
use std::path::Path;

use png::{ColorType, Compression, Encoder};
use rustix::io::Errno;

use super::{Failure, Result, must_fill, sink};

pub fn save(path: &Path, shape: &[u32], pixels: &[u8]) -> Result<()> {
    let colour = match shape {
        [_, _] | [_, _, 1] => ColorType::Grayscale,
        [_, _, 2] => ColorType::GrayscaleAlpha,
        [_, _, 3] => ColorType::Rgb,
        [_, _, 4] => ColorType::Rgba,
        _ => {
            let expected = "the shape [rows, columns], or [rows, columns, channels] with 1 to 4 channels";
            return Err(Failure::mismatch(Errno::INVAL, expected, format!("{shape:?}")));
        }
    };
    must_fill(shape, pixels.len() as u64)?;
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, shape[1], shape[0]);
    encoder.set_color(colour);
    encoder.set_compression(Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels).and(writer.finish()));
    written.map_err(io::Error::from)?;
    sink::replace(path, &[&bytes])
}
