//! Pictures: `[rows, columns]` of grey, or `[rows, columns, channels]`.

use std::io::{self, Cursor};
use std::path::Path;

use png::{BitDepth, ColorType, Compression, Decoder, DecodingError, Encoder, Transformations};
use rustix::io::Errno;

use super::encoding::Encoding;
use super::source::{Bytes, open_file, read_up_to};
use super::{Array, Failure, Result, Source, check_expansion, order, sink};

/// A palette becomes its colours, and fewer bits than eight are scaled up to eight.
pub fn open(path: &Path, rank: u32) -> Result<Source> {
    let damaged = |error| match error {
        DecodingError::IoError(_) => Failure::mismatch(Errno::NODATA, "a whole PNG file", "one that ends too soon"),
        error => Failure::damaged("a PNG file", format!("a fault: {error}")),
    };
    let stored = read_up_to(open_file(path)?, u64::MAX)?;
    let mut decoder = Decoder::new(Cursor::new(&stored));
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let ((colour, depth), (columns, rows)) = (reader.output_color_type(), reader.info().size());
    let size = reader.output_buffer_size().unwrap_or(usize::MAX);
    check_expansion(stored.len() as u64, size as u64)?;
    let mut samples = vec![0; size];
    reader.next_frame(&mut samples).map_err(damaged)?;
    let shape = [rows.into(), columns.into(), colour.samples() as u64];
    let shape = if rank == 2 && colour == ColorType::Grayscale { &shape[..2] } else { &shape };
    let encoding = if depth == BitDepth::Sixteen { Encoding::U16 } else { Encoding::U8 };
    let mut source = Source::new(encoding, shape, Bytes::Memory(samples))?;
    source.is_big_endian = true;
    Ok(source)
}

pub fn save(path: &Path, Array { dtype, shape, bytes: mut samples }: Array) -> Result<()> {
    let colour = match shape[..] {
        [_, _] | [_, _, 1] => ColorType::Grayscale,
        [_, _, 2] => ColorType::GrayscaleAlpha,
        [_, _, 3] => ColorType::Rgb,
        [_, _, 4] => ColorType::Rgba,
        _ => {
            let expected = "the shape [rows, columns], or [rows, columns, channels] with 1 to 4 channels";
            return Err(Failure::mismatch(Errno::INVAL, expected, format!("{shape:?}")));
        }
    };
    let depth = match dtype.encoding {
        Encoding::U8 => BitDepth::Eight,
        Encoding::U16 => {
            order::swap_bytes(samples.to_mut(), 2);
            BitDepth::Sixteen
        }
        _ => return Err(Failure::mismatch(Errno::INVAL, "cells of U8 or U16, for a picture", dtype)),
    };
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, shape[1], shape[0]);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.set_compression(Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&samples).and(writer.finish()));
    written.map_err(io::Error::from)?;
    sink::replace(path, &[&bytes])
}
