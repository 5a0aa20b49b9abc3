#ifdef GL_ES
precision highp float;
precision highp int;
#if __VERSION__ >= 300
precision highp sampler3D;
precision highp sampler2DArray;
#endif
#endif
#ifndef HW_PERFORMANCE
#define HW_PERFORMANCE 1
#endif
// The size of the picture in pixels. Z is 1.
uniform vec3 iResolution;
// Seconds since the start.
uniform float iTime;
// The old name of iTime.
uniform float iGlobalTime;
// Seconds since the frame before.
uniform float iTimeDelta;
// Frames a second.
uniform float iFrameRate;
// Frames since the start, from 0.
uniform int iFrame;
// The time of each channel in seconds.
uniform float iChannelTime[4];
// The size of each channel in pixels.
uniform vec3 iChannelResolution[4];
// XY: where the pointer was last dragged. ZW: where it was pressed, negative after the release.
uniform vec4 iMouse;
// The year, the month from 0, the day, and the seconds since midnight.
uniform vec4 iDate;
// Samples of sound a second.
uniform float iSampleRate;
// The epilogue's variables stand here, out of the reach of the shader's macros.
vec4 reglow_color;
vec2 reglow_at;
