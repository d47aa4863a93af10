/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Shows how much each channel changed since the last frame. The first frame is black.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "gain", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 64,
     "DESCRIPTION": "Multiplies the difference."}
  ],
  "PASSES": [{"TARGET": "change"}, {"TARGET": "previous", "PERSISTENT": true}, {}]
}*/
#include "../common/alpha.glsl"

void main() {
  if (PASSINDEX == 0) {
    vec4 pixel = IMG_THIS_PIXEL(inputImage), past = IMG_THIS_PIXEL(previous);
    gl_FragColor = vec4(gain * past.a * abs(pixel.rgb * pixel.a - past.rgb), 1.0);
  } else if (PASSINDEX == 1) {
    // Its alpha tells that there was a frame.
    gl_FragColor = vec4(premultiply(IMG_THIS_PIXEL(inputImage)).rgb, 1.0);
  } else {
    gl_FragColor = IMG_THIS_PIXEL(change);
  }
}
