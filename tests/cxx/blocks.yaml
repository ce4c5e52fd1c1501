tune:
  threads: [64, 32, 128, 2048]
restrictions: threads <= 1024
block_size: threads
