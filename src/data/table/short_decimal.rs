//! Numbers of up to seven characters, read eight bytes at once.
//!
//! Most cells of real tables are that short, and their uneven lengths make a loop over digits mispredict at each cell.

const POWERS_OF_TEN: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];

const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The number that `text` starts with and its length, if it is digits with at most a minus sign and a point.
/// The one division is of exact numbers, so it rounds as any correct parser does.
#[inline(always)]
pub fn leading(text: &[u8]) -> Option<(f64, usize)> {
    let bytes: &[u8; 9] = text.first_chunk()?;
    let sign = usize::from(bytes[0] == b'-');
    let word = u64::from_le_bytes(*bytes[sign..].first_chunk()?) ^ repeated(b'0');
    // The top bit of each byte that is not a digit. Places below are counted in bits.
    let stops = (word.wrapping_add(repeated(0x76)) | word) & repeated(0x80);
    let whole_end = stops.trailing_zeros() & 56;
    let has_point = (word >> whole_end) as u8 == b'.' ^ b'0';
    let stops = stops & stops.wrapping_sub(u64::from(has_point));
    let end = stops.trailing_zeros() & 56;
    let digits_end = end.wrapping_sub(8 * u32::from(has_point));
    if stops == 0 || digits_end == 0 {
        return None;
    }
    let whole = (1 << whole_end) - 1;
    let digits = (word & whole | (word >> 8) & !whole) << (64 - digits_end);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let mantissa = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32;
    let value = f64::from(mantissa) / POWERS_OF_TEN[((digits_end - whole_end) / 8 % 8) as usize];
    Some((f64::from_bits(value.to_bits() | (sign as u64) << 63), sign + end as usize / 8))
}

#[cfg(test)]
mod tests {
    use super::leading;

    #[test]
    fn agrees_with_the_standard_parser() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut read = 0;
        for _ in 0..200_000 {
            let text: Vec<u8> = (0..9).filter_map(|_| random.choice(*b"01234567890123456789...-,/:\xc3")).collect();
            if let Some((value, length)) = leading(&text) {
                let expected: f64 = str::from_utf8(&text[..length]).unwrap().parse().unwrap();
                assert_eq!(value.to_bits(), expected.to_bits(), "{text:?}");
                assert!(!text[length].is_ascii_digit());
                read += 1;
            }
        }
        assert!(read > 100_000);
    }
}
