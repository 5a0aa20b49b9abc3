// The size in pixels of what this pass draws.
uniform vec2 RENDERSIZE;
// Seconds since the start.
uniform float TIME;
// Seconds since the frame before.
uniform float TIMEDELTA;
// Frames since the start, from 0.
uniform int FRAMEINDEX;
// Which of the header's PASSES this is, from 0.
uniform int PASSINDEX;
uniform vec4 u_date;
// The year, the month from 1, the day, and the seconds since midnight.
#define DATE (u_date + vec4(0, 1, 0, 0))
varying vec2 v_texcoord;
// This pixel's place in the picture, from 0 to 1.
#define isf_FragNormCoord v_texcoord
// The name of isf_FragNormCoord in ISF 1.
#define vv_FragNormCoord v_texcoord
// An image's size in pixels.
#define IMG_SIZE(image) vec2(textureSize(image, 0))
// An image's colour at a place from 0 to 1.
#define IMG_NORM_PIXEL(image, at) texture2D(image, vec2(at))
// An image's colour at a place in pixels.
#define IMG_PIXEL(image, at) texture2D(image, vec2(at) / IMG_SIZE(image))
// An image's colour at this pixel's place.
#define IMG_THIS_PIXEL(image) texture2D(image, v_texcoord)
// An image's colour at this pixel's place.
#define IMG_THIS_NORM_PIXEL(image) texture2D(image, v_texcoord)
