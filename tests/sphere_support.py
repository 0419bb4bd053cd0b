"""SPHERE files as NIST writes them, which libsndfile cannot: any header, and shorten coding."""

import numpy as np


def sphere_header(samples, rate, coding="pcm", order="01"):
    fields = [
        f"sample_count -i {len(samples)}",
        "sample_n_bytes -i 2",
        f"channel_count -i {samples.shape[1]}",
        f"sample_byte_format -s2 {order}",
        f"sample_rate -i {rate}",
        f"sample_coding -s{len(coding)} {coding}",
    ]
    return "\n".join(["NIST_1A", "   1024", *fields, "end_head\n"]).encode().ljust(1024)


def shorten_sphere(samples, rate, block=200):
    """int16 samples (N, channels), N a multiple of `block`, as Rice-coded first differences (Robinson, 1994)."""

    def rice(value, bits):
        return "0" * (value >> bits) + "1" + format(value & ((1 << bits) - 1), f"0{bits}b")

    little_endian_pcm, first_differences, stop, energy = 5, 1, 4, 8
    codes = [rice(8, 2) + rice(value, 8) for value in (little_endian_pcm, samples.shape[1], block, 0, 0, 0)]
    steps = np.diff(samples.astype(int), axis=0, prepend=0)
    folded = np.where(steps < 0, -2 * steps - 1, 2 * steps)
    for start in range(0, len(samples), block):
        for channel in folded[start : start + block].T.tolist():
            codes += [rice(first_differences, 2), rice(energy, 3), *(rice(value, energy + 1) for value in channel)]
    bits = np.frombuffer("".join([*codes, rice(stop, 2)]).encode(), np.uint8) - ord("0")
    return sphere_header(samples, rate, "pcm,embedded-shorten-v2.00") + b"ajkg\2" + np.packbits(bits).tobytes()
