/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Makes each of red, green and blue a weighted sum of all three.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "red_from_red", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4,
     "DESCRIPTION": "The weight of red in the new red."},
    {"NAME": "red_from_green", "TYPE": "float", "DEFAULT": 0, "MIN": -4, "MAX": 4,
     "DESCRIPTION": "The weight of green in the new red."},
    {"NAME": "red_from_blue", "TYPE": "float", "DEFAULT": 0, "MIN": -4, "MAX": 4,
     "DESCRIPTION": "The weight of blue in the new red."},
    {"NAME": "green_from_red", "TYPE": "float", "DEFAULT": 0, "MIN": -4, "MAX": 4,
     "DESCRIPTION": "The weight of red in the new green."},
    {"NAME": "green_from_green", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4,
     "DESCRIPTION": "The weight of green in the new green."},
    {"NAME": "green_from_blue", "TYPE": "float", "DEFAULT": 0, "MIN": -4, "MAX": 4,
     "DESCRIPTION": "The weight of blue in the new green."},
    {"NAME": "blue_from_red", "TYPE": "float", "DEFAULT": 0, "MIN": -4, "MAX": 4,
     "DESCRIPTION": "The weight of red in the new blue."},
    {"NAME": "blue_from_green", "TYPE": "float", "DEFAULT": 0, "MIN": -4, "MAX": 4,
     "DESCRIPTION": "The weight of green in the new blue."},
    {"NAME": "blue_from_blue", "TYPE": "float", "DEFAULT": 1, "MIN": -4, "MAX": 4,
     "DESCRIPTION": "The weight of blue in the new blue."}
  ]
}*/

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float red = dot(pixel.rgb, vec3(red_from_red, red_from_green, red_from_blue));
  float green = dot(pixel.rgb, vec3(green_from_red, green_from_green, green_from_blue));
  float blue = dot(pixel.rgb, vec3(blue_from_red, blue_from_green, blue_from_blue));
  gl_FragColor = vec4(red, green, blue, pixel.a);
}
