// The two passes of a unit that mixes neighboring pixels. The first fuses with what feeds the unit,
// and premultiplies inputImage into the target `weighted`. The second is the unit's draw().
#pragma once
#include "alpha.glsl"
#include "math.glsl"

// Gives a premultiplied pixel.
vec4 draw();

void main() {
  if (PASSINDEX == 0)
    gl_FragColor = premultiply(IMG_THIS_PIXEL(inputImage));
  else
    gl_FragColor = unpremultiply(draw());
}
