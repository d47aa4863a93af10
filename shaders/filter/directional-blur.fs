/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Smears along a line, as a moving camera does.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_REACH": "$distance / 2"},
    {"NAME": "distance", "TYPE": "float", "DEFAULT": 20, "MIN": 0, "MAX": 2000, "X_UNIT": "pixels",
     "DESCRIPTION": "The length of the smear."},
    {"NAME": "angle", "TYPE": "float", "DEFAULT": 0, "MIN": -360, "MAX": 360,
     "DESCRIPTION": "Its direction, in degrees."}
  ],
  "PASSES": [{"TARGET": "weighted"}, {}]
}*/
#include "../common/weighted.glsl"

vec4 draw() {
  float count = max(ceil(distance), 1.0);
  vec2 smear = distance * direction(angle);
  vec4 sum = vec4(0.0);
  for (float i = 0.5; i < count; i++)
    sum += IMG_PIXEL(weighted, gl_FragCoord.xy + (i / count - 0.5) * smear);
  return sum / count;
}
