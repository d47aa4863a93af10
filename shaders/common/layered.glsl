// The two passes of a unit that combines inputImage and `layer`. The first premultiplies the layer
// into the target `weighted`, so that one of another size is stretched without fringes. At the same
// size both passes fuse into one.
#pragma once
#include "alpha.glsl"
#include "math.glsl"

// All three pixels are premultiplied.
vec4 combine(vec4 below, vec4 above);

void main() {
  if (PASSINDEX == 0) {
    gl_FragColor = premultiply(IMG_THIS_PIXEL(layer));
  } else {
    vec4 below = premultiply(IMG_THIS_PIXEL(inputImage));
    gl_FragColor = unpremultiply(combine(below, IMG_THIS_PIXEL(weighted)));
  }
}
