// Buffer D: the glow spreads. iChannel0 is Buffer C.
#include "common.glsl"

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  fragColor = vec4(around(iChannel0, fragCoord));
}
