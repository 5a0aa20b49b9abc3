uniform int reglow_block;
int reglow_sample() { return (reglow_block * 64 + 63 - int(reglow_at.y)) * 512 + int(reglow_at.x); }
float reglow_seconds() { return float(reglow_sample()) / 44100.0; }
