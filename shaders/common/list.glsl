// A pass's target used as a plain list. Its "WIDTH" must be 1024.
#pragma once

#define LIST_PLACE (int(gl_FragCoord.y) * 1024 + int(gl_FragCoord.x))
#define LIST_AT(target, place) texelFetch(target, ivec2((place) & 1023, (place) >> 10), 0)
