/* An image as bytes, as the disk cache stores it and kltune's processes pass it. */
#ifndef KLI_IMAGE_H
#define KLI_IMAGE_H

#include "compile/program.h"

kl_status kli_image_encode(const kli_image *image, kli_hash key, kli_text *bytes);

/* False unless the bytes are whole and are for that key. The image points into them, and they
 * must be followed by a NUL. */
bool kli_image_decode(kli_arena *arena, const char *bytes, size_t size, kli_hash key,
                      kli_image *image);

#endif
