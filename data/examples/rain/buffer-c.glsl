// Buffer C: a glow where the water is stirred.
// iChannel0 is Buffer B. iChannel1 is Buffer D, which is drawn later, so it comes through a delay.
#include "common.glsl"

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  float stir = abs(near(iChannel0, fragCoord, 0.0, 0.0));
  fragColor = vec4(max(stir, 0.96 * near(iChannel1, fragCoord, 0.0, 0.0)));
}
