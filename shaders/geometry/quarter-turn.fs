/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Turns the picture and its frame by right angles, losing nothing.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest"},
    {"NAME": "turn", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2],
     "LABELS": ["clockwise", "half", "counterclockwise"], "DESCRIPTION": "Which way to turn."}
  ],
  "X_SIZE": {"WIDTH": "$turn == 1 ? $WIDTH : $HEIGHT", "HEIGHT": "$turn == 1 ? $HEIGHT : $WIDTH",
             "TURNED": "$turn != 1"}
}*/

void main() {
  vec2 uv = isf_FragNormCoord;
  vec2 at = turn == 0 ? vec2(1.0 - uv.y, uv.x) : turn == 1 ? 1.0 - uv : vec2(uv.y, 1.0 - uv.x);
  gl_FragColor = IMG_NORM_PIXEL(inputImage, at);
}
