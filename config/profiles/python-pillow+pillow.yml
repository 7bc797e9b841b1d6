names: [pillow, PIL]
