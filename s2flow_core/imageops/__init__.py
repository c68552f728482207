"""Image operations on square arrays. Radii are in 512ths of the side, to suit any size."""
