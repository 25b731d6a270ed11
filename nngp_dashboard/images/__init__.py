"""Classify images with Gaussian processes, and with trained networks to compare."""

#: Names the folder of IDX files. Only whoever starts the server can set it.
FOLDER_VARIABLE = "NNGP_IMAGES"
