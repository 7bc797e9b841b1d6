#include "ring.h"

int ring_slot(int item, int size) {
    return item % size;
}
