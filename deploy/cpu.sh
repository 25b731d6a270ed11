#!/bin/sh
# Print the best of the image's two compilation targets that this processor can run.
if ld.so --help | grep -q 'x86-64-v3 (supported'; then echo x86-64-v3; else echo generic; fi
