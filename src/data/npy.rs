//! NumPy's `.npy` files: up to two dimensions, in either order, of any real type.

use super::{Contents, DataError, Result, memory};
use crate::linalg::Dense;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};
use std::fs::File;
use std::io::Read;
use std::path::Path;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy writes about 120 bytes for a plain array.
const LONGEST_HEADER: usize = 4096;

pub fn read(path: &Path, file_size: u64) -> Result<Contents> {
    let mut file = File::open(path)?;
    let mut start = Vec::new();
    (&mut file).take(LONGEST_HEADER as u64).read_to_end(&mut start)?;
    let (header, header_size) = header(&start)?;
    let DType::Plain(kind) = header.dtype() else { return Err(not_plain()) };
    let (rows, cols) = shape(&header)?;

    let (needed, present) =
        (((rows * cols) as u64).saturating_mul(kind.size_field()), file_size.saturating_sub(header_size as u64));
    let convert = converter(&kind)?;
    if needed != present {
        let error = DataError::new(format!(
            "a {rows} x {cols} array of `{kind}` takes {needed} bytes, but there are {present}"
        ));
        return Err(error.help("the file may have been cut short, or hold several arrays"));
    }
    let values = values(start[header_size..].chain(file), rows * cols, &kind, convert)?;
    let matrix = match header.order() {
        Order::C => memory::from_rows(rows, cols, values)?,
        Order::Fortran => Dense::from_vec(rows, cols, values),
    };
    // A vector may be a list of bounds, where infinity has a meaning.
    if let Some(place) = matrix.iter().position(|value| value.is_nan() || value.is_infinite() && cols > 1) {
        let error =
            DataError::new(format!("row {}, column {} is {}", place % rows + 1, place / rows + 1, matrix[place]));
        return Err(error.help("fill in or leave out the missing values before saving the array"));
    }
    Ok(Contents::plain(matrix, vec![format!("npy of `{kind}`")]))
}

fn not_plain() -> DataError {
    DataError::new("this is not a plain array of real numbers")
        .help("save it with `numpy.save(path, array.astype(float))`")
}

/// The header and its size. npyz trusts the length that a header claims and recurses on its brackets, so both are checked.
fn header(start: &[u8]) -> Result<(NpyHeader, usize)> {
    let (text_start, length) = match start.strip_prefix(MAGIC) {
        Some(&[1, _, low, high, ..]) => (10, usize::from(u16::from_le_bytes([low, high]))),
        Some(&[_, _, a, b, c, d, ..]) => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return Err(DataError::new("this is not an npy file").help("save one array with `numpy.save`")),
    };
    let damaged = || DataError::new("the npy header is damaged").help("save the array again with `numpy.save`");
    let text = start[text_start..].get(..length).ok_or_else(damaged)?;
    if text.iter().filter(|byte| b"([{".contains(byte)).count() > 2 {
        return Err(not_plain());
    }
    Ok((NpyHeader::from_reader(start).map_err(|_| damaged())?, text_start + length))
}

fn shape(header: &NpyHeader) -> Result<(usize, usize)> {
    let sizes: Vec<usize> = header.shape().iter().map(|&size| usize::try_from(size).unwrap_or(usize::MAX)).collect();
    let (rows, cols) = match sizes[..] {
        [] => (1, 1),
        [rows] => (rows, 1),
        [rows, cols] => (rows, cols),
        _ => {
            let error = DataError::new(format!("the array has {} dimensions, but a matrix has two", sizes.len()));
            return Err(error.help("flatten it first, as with `array.reshape(len(array), -1)`"));
        }
    };
    if rows == 0 || cols == 0 {
        return Err(DataError::new(format!("the file holds no data: its array is {rows} x {cols}")));
    }
    memory::check_dense(rows, cols)?;
    Ok((rows, cols))
}

/// Appends the numbers that a block of little-endian items holds.
type Converter = fn(&[u8], &mut Vec<f64>);

fn converter(kind: &TypeStr) -> Result<Converter> {
    macro_rules! from {
        ($item:ty) => {
            from!($item, |item| item as f64)
        };
        ($item:ty, $widen:expr) => {
            |bytes, out| out.extend(bytes.as_chunks().0.iter().map(|&item| <$item>::from_le_bytes(item)).map($widen))
        };
    }
    Ok(match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 8) => from!(f64, |item| item),
        (TypeChar::Float, 4) => from!(f32),
        (TypeChar::Float, 2) => from!(half::f16, f64::from),
        (TypeChar::Int, 8) => from!(i64),
        (TypeChar::Int, 4) => from!(i32),
        (TypeChar::Int, 2) => from!(i16),
        (TypeChar::Int, 1) => from!(i8),
        (TypeChar::Uint, 8) => from!(u64),
        (TypeChar::Uint, 4) => from!(u32),
        (TypeChar::Uint, 2) => from!(u16),
        (TypeChar::Uint | TypeChar::Bool, 1) => from!(u8),
        (TypeChar::Float, _) => {
            return Err(DataError {
                message: "a long double's layout depends on the machine that wrote it".into(),
                ..not_plain()
            });
        }
        _ => return Err(not_plain().at(format_args!("type `{kind}`"))),
    })
}

fn values(mut source: impl Read, count: usize, kind: &TypeStr, convert: Converter) -> Result<Vec<f64>> {
    const BLOCK_ITEMS: usize = 8192;
    let size = kind.size_field() as usize;
    let (mut values, mut block) = (Vec::new(), vec![0; BLOCK_ITEMS * size]);
    memory::reserve(&mut values, count)?;
    while values.len() < count {
        let block = &mut block[..size * BLOCK_ITEMS.min(count - values.len())];
        source.read_exact(block)?;
        if kind.endianness() == Endianness::Big {
            block.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        convert(block, &mut values);
    }
    Ok(values)
}
