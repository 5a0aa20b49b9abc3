struct String { len: u32, chars: array<u32, STRING_MAX_LEN> }

// The same characters, from the last to the first.
fn strrev(text: String) -> String {
    var reversed = text;
    for (var left = text.len; left > 0; left--) { reversed.chars[left - 1] = text.chars[text.len - left]; }
    return reversed;
}

// A number in decimal.
fn itoa(number: i32) -> String {
    let size = u32(abs(number));
    var text = String();
    var power = 1u;
    while size / power >= 10 { power *= 10; }
    text.chars[0] = 45;
    for (text.len = u32(number < 0); power > 0; power /= 10) {
        text.chars[text.len] = 48 + size / power % 10;
        text.len++;
    }
    return text;
}
