/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Draws rings that grow finer outward, which show how a unit treats detail.",
  "INPUTS": [
    {"NAME": "frequency", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 2,
     "DESCRIPTION": "Cycles a pixel at the left and right edges. Above 0.5 it aliases."}
  ]
}*/
#include "../common/math.glsl"

void main() {
  vec2 away = gl_FragCoord.xy - 0.5 * RENDERSIZE;
  float cycles = frequency * dot(away, away) / RENDERSIZE.x;
  gl_FragColor = vec4(vec3(0.5 + 0.5 * cos(TURN * fract(cycles))), 1.0);
}
