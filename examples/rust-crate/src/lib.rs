/// The slot that an item falls in, of `size` slots.
pub fn slot(item: u32, size: u32) -> u32 {
    item % size
}
