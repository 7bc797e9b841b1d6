package ring

// Slot is the slot that an item falls in, of size slots.
func Slot(item, size int) int {
	return item % size
}
