/* The slot that an item falls in, of `size` slots. */
int ring_slot(int item, int size);
