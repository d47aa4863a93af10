/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Averages a square of pixels.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest", "X_REACH": "ceil($radius)"},
    {"NAME": "radius", "TYPE": "float", "DEFAULT": 4, "MIN": 0, "MAX": 1000, "X_UNIT": "pixels",
     "DESCRIPTION": "The pixels on each side of the middle one. A fraction counts in part."}
  ],
  "PASSES": [{"TARGET": "rows", "X_FILTER": "nearest"}, {}]
}*/
#include "../common/alpha.glsl"
#include "../common/math.glsl"

vec4 along_axis(int offset) {
  if (PASSINDEX == 0)
    return premultiply(NEIGHBOR(inputImage, offset, 0));
  else
    return NEIGHBOR(rows, 0, offset);
}

void main() {
  vec4 sum = along_axis(0);
  for (int i = 1; float(i) < radius + 1.0; i++)
    sum += min(radius + 1.0 - float(i), 1.0) * (along_axis(-i) + along_axis(i));
  sum /= 2.0 * radius + 1.0;
  gl_FragColor = PASSINDEX == 0 ? sum : unpremultiply(sum);
}
