// The Image tab: lights the water. iChannel0 is Buffer B, and iChannel1 is Buffer D.
#include "common.glsl"

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  float slope = near(iChannel0, fragCoord, -1.0, 1.0) - near(iChannel0, fragCoord, 1.0, -1.0);
  vec3 water = mix(vec3(0.02, 0.1, 0.22), vec3(0.05, 0.3, 0.45), fragCoord.y / iResolution.y);
  vec3 glow = vec3(0.1, 0.9, 0.8) * near(iChannel1, fragCoord, 0.0, 0.0);
  fragColor = vec4(water + 3.0 * slope * vec3(0.8, 0.9, 1.0) + glow, 1.0);
}
