// The passes of a unit that remembers a picture in the persistent target `memory`. The one pixel of
// `started` is set after it is read, so it is zero for one frame whenever feedback starts afresh.
#pragma once
#include "alpha.glsl"
#include "math.glsl"

// All pixels are premultiplied. The first frame is remembered as it is.
vec4 remember(vec4 now, vec4 past);
// The unit's result, with straight alpha. `kept` is what remember() gave.
vec4 show(vec4 now, vec4 kept);

void main() {
  if (PASSINDEX == 0) {
    vec4 now = premultiply(IMG_THIS_PIXEL(inputImage));
    gl_FragColor = FETCH(started, ivec2(0)).r > 0.0 ? remember(now, IMG_THIS_PIXEL(memory)) : now;
  } else if (PASSINDEX == 1) {
    gl_FragColor = vec4(1.0);
  } else {
    gl_FragColor = show(premultiply(IMG_THIS_PIXEL(inputImage)), IMG_THIS_PIXEL(memory));
  }
}
