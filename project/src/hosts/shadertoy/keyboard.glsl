uniform sampler2D iKeyboard;
// Whether the key is held.
bool isKeyDown(int key) { return texelFetch(iKeyboard, ivec2(key, 0), 0).r > 0.0; }
// Whether the key went down in this frame.
bool isKeyPressed(int key) { return texelFetch(iKeyboard, ivec2(key, 1), 0).r > 0.0; }
// Whether the key has been pressed an odd number of times.
bool isKeyToggled(int key) { return texelFetch(iKeyboard, ivec2(key, 2), 0).r > 0.0; }
// Whether the key is not held.
bool isKeyReleased(int key) { return !isKeyDown(key); }
