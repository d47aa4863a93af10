/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Puts two pictures side by side or one above the other, in a frame that holds both.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "layer", "TYPE": "image", "DESCRIPTION": "Goes on the right, or below."},
    {"NAME": "axis", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1],
     "LABELS": ["horizontal", "vertical"], "DESCRIPTION": "horizontal puts them side by side."},
    {"NAME": "background", "TYPE": "color", "DEFAULT": [0, 0, 0, 1],
     "DESCRIPTION": "Fills the frame beside the smaller one."}
  ],
  "X_SIZE": {"WIDTH": "$axis ? max($WIDTH, $layer.width) : $WIDTH + $layer.width",
             "HEIGHT": "$axis ? $HEIGHT + $layer.height : max($HEIGHT, $layer.height)"}
}*/
#include "../common/math.glsl"

void main() {
  vec2 first = IMG_SIZE(inputImage), second = IMG_SIZE(layer);
  vec2 align = axis == 0 ? vec2(0.0, 0.5) : vec2(0.5, 1.0);
  vec2 in_first = gl_FragCoord.xy - floor(align * (RENDERSIZE - first));
  vec2 in_second = gl_FragCoord.xy - floor((1.0 - align) * (RENDERSIZE - second));
  gl_FragColor = background;
  if (in_first == clamp(in_first, vec2(0.0), first))
    gl_FragColor = FETCH(inputImage, ivec2(in_first));
  if (in_second == clamp(in_second, vec2(0.0), second))
    gl_FragColor = FETCH(layer, ivec2(in_second));
}
