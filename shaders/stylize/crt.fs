/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Shows the picture on an old television: curved glass, scan lines and phosphor stripes.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_REACH": "$curvature * max($WIDTH, $HEIGHT) / 4"},
    {"NAME": "size", "TYPE": "float", "DEFAULT": 4, "MIN": 2, "MAX": 64, "X_UNIT": "pixels",
     "DESCRIPTION": "The distance between scan lines."},
    {"NAME": "scanlines", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How dark the gaps between them are."},
    {"NAME": "stripes", "TYPE": "float", "DEFAULT": 0.25, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How strongly the red, green and blue stripes show."},
    {"NAME": "curvature", "TYPE": "float", "DEFAULT": 0.15, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How much the glass bulges. Black surrounds it."}
  ],
  "PASSES": [{"TARGET": "weighted"}, {}]
}*/
#include "../common/weighted.glsl"

vec4 draw() {
  vec2 away = 2.0 * isf_FragNormCoord - 1.0;
  vec2 at = 0.5 * RENDERSIZE * (1.0 + away * (1.0 + 0.5 * curvature * away.yx * away.yx));
  vec4 pixel = IMG_PIXEL(weighted, at);
  // Both patterns average 1, and highlights spread into the gaps instead of clipping.
  float lines = 1.0 + scanlines * cos(TURN * fract((at.y - 0.5) / size));
  vec3 thirds = fract((gl_FragCoord.x - 0.5) / max(0.75 * size, 3.0)) - vec3(0.0, 1.0, 2.0) / 3.0;
  vec3 pattern = lines * (1.0 + stripes * cos(TURN * thirds));
  pixel.rgb *= mix(pattern, vec3(1.0), 0.6 * clamp(pixel.rgb, 0.0, 1.0));
  vec2 inside = clamp(min(at, RENDERSIZE - at) + 0.5, 0.0, 1.0);
  return mix(vec4(0.0, 0.0, 0.0, 1.0), pixel, inside.x * inside.y);
}
