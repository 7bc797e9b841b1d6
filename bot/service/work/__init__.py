"""What all long jobs share: the thread's lease, progress, cancelling, faults and logs."""
