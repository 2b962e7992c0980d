"""The firmware's logic, compiled for this machine, against the Pi's decoder."""

import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solegate.kernel.bridge import BLOCK_BYTES, BLOCK_S
from solegate.mat.bridge.decoder import DAMAGED, OVERRUN, RESTARTED, Decoder
from solegate.mat.bridge.framing import MAGIC
from solegate.mat.stream import Block, Gap
from solegate_tools.simulator.hardware.bridge import Board

COUNTS = np.random.default_rng(0).integers(-2048, 2048, (2000, 176), np.int16)


def sent(counts, board=None):
    board = board or Board()
    board.scan(counts)
    return board.take()


def in_pieces(decoder, stream, rng):
    cuts = np.sort(rng.integers(0, len(stream) + 1, 40)).tolist()
    return [item for a, b in zip([0, *cuts], [*cuts, None], strict=True) for item in decoder.feed(stream[a:b], 0)]


def scans_checked(items):
    """Every sample must be the true one for the moment that the gaps put it at. Returns how many scans there were."""
    at, scans = None, 0
    for item in items:
        if isinstance(item, Gap):
            at += round(item.lost_s * 1600)
            continue
        if at is None:
            [at] = np.flatnonzero((item.counts[0] == COUNTS).all(axis=1))
        np.testing.assert_array_equal(item.counts, COUNTS[at : at + len(item.counts)])
        at, scans = at + len(item.counts), scans + len(item.counts)
    return scans


def test_samples_arrive_however_the_stream_is_cut():
    decoder = Decoder(176)
    items = in_pieces(decoder, sent(COUNTS[:700]), np.random.default_rng(1))
    assert scans_checked(items) == 700
    assert decoder.health().items() >= {"firmware": "1.0.0+host", "blocks": 70, "damaged_blocks": 0}.items()


def test_a_block_is_found_byte_by_byte_among_filler():
    stream, decoder = sent(COUNTS[:20]), Decoder(176)
    stream = bytes(7) + stream[:BLOCK_BYTES] + bytes(300) + stream[BLOCK_BYTES:]
    assert scans_checked(item for byte in stream for item in decoder.feed(bytes([byte]), 0)) == 20
    assert decoder.health()["damaged_blocks"] == 0


def test_a_smaller_mat_takes_the_first_channels():
    [block] = Decoder(60).feed(sent(COUNTS[:10]), 0)
    np.testing.assert_array_equal(block.counts, COUNTS[:10, :60])


@pytest.mark.parametrize("seed", range(40))
def test_no_damaged_block_is_used_and_no_other_is_lost(seed):
    rng = np.random.default_rng(seed)
    clean = sent(COUNTS[:700])
    stream = bytearray(clean)
    for _ in range(rng.integers(1, 30)):
        at, length = rng.integers(len(stream)), int(rng.choice([1, 2, 64, BLOCK_BYTES, 3 * BLOCK_BYTES]))
        match rng.integers(3):
            case 0:
                stream[at] ^= 1 << rng.integers(8)
            case 1:
                del stream[at : at + length]
            case 2:
                stream[at:at] = stream[at : at + length]
    # A block that is only whole in a repeat, behind a later one, has missed its turn.
    places = [stream.find(clean[at : at + BLOCK_BYTES]) for at in range(0, len(clean), BLOCK_BYTES)]
    intact = sum(at >= 0 and not any(0 <= later < at for later in places[n:]) for n, at in enumerate(places))
    assert scans_checked(in_pieces(Decoder(176), bytes(stream), rng)) == 10 * intact


def resealed(block, at, replacement):
    body = (block[:at] + replacement + block[at + len(replacement) :])[: BLOCK_BYTES - 4]
    return body + zlib.crc32(body).to_bytes(4, "little")


ONE = sent(COUNTS[:10])
JUNK = st.binary(max_size=64) | st.just(MAGIC) | st.integers(0, BLOCK_BYTES - 8).map(lambda end: ONE[:end])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(JUNK | st.builds(resealed, st.just(ONE), st.integers(0, 40), st.binary(max_size=16)), max_size=12))
def test_fuzzed_bytes_and_headers_never_stop_the_decoder(pieces):
    decoder = Decoder(176)
    for piece in pieces:
        for item in decoder.feed(piece, 0):
            assert item.lost_s >= 0 if isinstance(item, Gap) else item.counts.shape[1:] == (176,)
    board = Board()
    board.restart(sequence=0x5EED_5EED)
    *_, last = decoder.feed(sent(COUNTS[10:30], board), 0)
    np.testing.assert_array_equal(last.counts, COUNTS[10:30])
    assert decoder.health()["firmware"] == "1.0.0+host"


def test_the_outbox_holds_half_a_second_and_counts_the_rest():
    board, decoder = Board(), Decoder(176)
    stream = sent(COUNTS[:1000], board) + sent(COUNTS[1000:1700], board)
    held, gap, after = decoder.feed(stream, 0)
    assert (len(held.counts), gap) == (800, Gap(OVERRUN, 20 * BLOCK_S))
    assert scans_checked([held, gap, after]) == 1500
    assert decoder.health().items() >= {"overruns": 20, "lost_scans": 200}.items()


def test_a_block_that_is_half_sent_is_not_overwritten():
    board = Board()
    board.scan(COUNTS[:800])
    stream = board.take(100) + sent(COUNTS[800:900], board)
    assert scans_checked(Decoder(176).feed(stream, 0)) == 800


def test_a_restart_is_a_gap_even_if_the_numbers_run_on():
    board, decoder = Board(), Decoder(176)
    decoder.feed(sent(COUNTS[:10], board), now=5)
    board.restart(sequence=1)
    gap, block = decoder.feed(sent(COUNTS[:10], board), now=7)
    assert (gap, type(block)) == (Gap(RESTARTED, 2), Block)


def test_the_sequence_wraps_without_a_gap():
    board = Board()
    board.restart(sequence=2**32 - 2)
    [block] = Decoder(176).feed(sent(COUNTS[:50], board), 0)
    assert len(block.counts) == 50


def test_announced_silence_is_not_counted_twice():
    stream, decoder = sent(COUNTS[:420]), Decoder(176)
    decoder.feed(stream[:BLOCK_BYTES], 0)
    decoder.silence("quiet", 0.2)
    gap, _ = decoder.feed(stream[-BLOCK_BYTES:], 0)
    assert gap == Gap(DAMAGED, pytest.approx(0.05))


def test_an_adc_that_stops_answering_is_named_until_it_answers():
    board, decoder = Board(), Decoder(176)
    board.absent_adcs = 1 << 10
    [block] = decoder.feed(sent(COUNTS[:10], board), 0)
    assert block.failed_channels == frozenset(range(160, 176))
    np.testing.assert_array_equal(block.counts, np.where(np.arange(176) < 160, COUNTS[:10], 0))
    board.absent_adcs = 0
    assert not decoder.feed(sent(COUNTS[:10], board), 0)[0].failed_channels


def test_another_format_is_never_used():
    decoder = Decoder(176)
    assert decoder.feed(resealed(ONE, 4, b"\2"), 0) == []
    assert decoder.framer.foreign
