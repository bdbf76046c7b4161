//! Bytes collected in small pieces. One growing buffer for each of many endless answers leaves
//! holes that the allocator cannot fill again. `response` reads a body into it.

const PIECE: usize = 16 * 1024;

#[derive(Default)]
pub struct BodyBuffer {
    pieces: Vec<Vec<u8>>,
    size: usize,
}

impl BodyBuffer {
    pub fn push(&mut self, bytes: &[u8]) {
        self.size += bytes.len();
        for part in bytes.chunks(PIECE) {
            match self.pieces.last_mut() {
                Some(last) if last.len() + part.len() <= PIECE => last.extend_from_slice(part),
                _ => self.pieces.push(part.to_vec()),
            }
        }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The first bytes, up to `most`, in one piece.
    pub fn join(self, most: usize) -> Vec<u8> {
        let mut joined = Vec::with_capacity(self.size.min(most));
        for piece in self.pieces {
            joined.extend_from_slice(&piece[..piece.len().min(most - joined.len())]);
        }
        joined
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_come_back_in_order() {
        let bytes: Vec<u8> = (0..=250).cycle().take(5 * PIECE).collect();
        for (step, most) in [(7, usize::MAX), (PIECE + 1, usize::MAX), (1000, PIECE + 3)] {
            let mut buffer = BodyBuffer::default();
            bytes.chunks(step).for_each(|chunk| buffer.push(chunk));
            assert_eq!(buffer.join(most), bytes[..most.min(bytes.len())]);
        }
    }
}
