//! Numbers of up to seven characters, read eight bytes at once.
//!
//! Most cells of real tables are that short, and their uneven lengths make a loop over digits mispredict at each cell.

const POWERS_OF_TEN: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];

const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The number that `text` starts with and its length, if it is digits, with at most a minus sign and a decimal `mark`,
/// up to the byte `end`. The one division is of exact numbers, so it rounds as any correct parser does.
#[inline(always)]
pub fn leading(text: &[u8], mark: u8, end: u8) -> Option<(f64, usize)> {
    let word = u64::from_le_bytes(*text.first_chunk()?);
    // The length is found first and alone, so that the next cell can start before this one is done.
    let others = word ^ repeated(end);
    let ends = others.wrapping_sub(repeated(1)) & !others & repeated(0x80);
    let length = ends.trailing_zeros() / 8;
    if !(1..8).contains(&length) {
        return None;
    }
    // Digits become their values and the sign a zero, with zeros in front to fill the word.
    let sign = u64::from(word as u8 == b'-');
    let cell = (word ^ repeated(b'0') ^ (sign * u64::from(b'-' ^ b'0'))) << (64 - 8 * length);
    let point = ((cell.wrapping_add(repeated(0x76)) | cell) & repeated(0x80)) >> 7;
    let size = if point == 0 && u64::from(length) > sign {
        value(cell)
    } else {
        let before_point = point.wrapping_sub(1);
        let is_one_point = point & before_point == 0 && cell & (point * 0xff) == point * u64::from(mark ^ b'0');
        if !is_one_point || u64::from(length) <= sign + 1 {
            return None;
        }
        let digits = (cell & before_point) << 8 | cell & !(before_point | (point * 0xff));
        value(digits) / POWERS_OF_TEN[(point.leading_zeros() / 8 % 8) as usize]
    };
    Some((f64::from_bits(size.to_bits() | sign << 63), length as usize))
}

/// The number whose eight digits are the bytes of `digits`, with the most significant in the lowest.
#[inline(always)]
fn value(digits: u64) -> f64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    f64::from((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32)
}

#[cfg(test)]
mod tests {
    use super::leading;

    #[test]
    fn agrees_with_the_standard_parser() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut read = 0;
        for _ in 0..200_000 {
            let text: Vec<u8> = (0..9).filter_map(|_| random.choice(*b"01234567890123456789...-,,,,/:\xc3")).collect();
            if let Some((value, length)) = leading(&text, b'.', b',') {
                let expected: f64 = str::from_utf8(&text[..length]).unwrap().parse().unwrap();
                assert_eq!(value.to_bits(), expected.to_bits(), "{text:?}");
                assert_eq!(text[length], b',');
                read += 1;
            }
        }
        assert!(read > 40_000);
    }
}
