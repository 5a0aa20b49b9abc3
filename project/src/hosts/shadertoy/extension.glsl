// X is 1 while a button of the mouse is down.
#define iMouseButton vec4(iMouse.z > 0.0, 0, 0, 0)
// The camera does not move.
const mat4 iViewMatrix = mat4(1);
