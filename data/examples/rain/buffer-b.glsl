// Buffer B: waves. Red is the height, and green the height a frame ago.
// iChannel0 is Buffer A. iChannel1 is this buffer, so it comes through a delay.
#include "common.glsl"

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  vec2 last = texture(iChannel1, fragCoord / iResolution.xy).rg;
  float drop = near(iChannel0, fragCoord, 0.0, 0.0);
  float height = 0.997 * (last.r + around(iChannel1, fragCoord) - last.g);
  fragColor = vec4(height + drop, last.r + drop, 0.0, 0.0);
}
