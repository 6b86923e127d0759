import gc
import io
import os
import weakref
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from phosa.model.mask import Box, Mask
from phosa.model.wire import Identities, Writer, read_messages
from small_projects import plain, small_project


def test_a_value_crosses_once_whole_and_read_only_and_keeps_its_identity():
    pipe, project = io.BytesIO(), small_project()
    writer, (person, *others) = Writer(pipe), project.scene.instances
    writer.send(project)
    first_bytes = pipe.tell()
    writer.send(replace(project, scene=replace(project.scene, instances=(replace(person, scale=2.0), *others))))
    assert pipe.tell() - first_bytes < first_bytes / 10

    first, second = read_messages(io.BytesIO(pipe.getvalue()))
    assert plain(first) == plain(project)
    assert not first.photo.pixels.flags.writeable
    assert second.photo is first.photo
    assert second.scene.instances[0].scale == 2.0
    assert second.scene.instances[0].shape is first.scene.instances[0].shape
    assert second.scene.instances[1] is first.scene.instances[1]


def test_the_reader_lets_go_of_what_the_writer_no_longer_holds():
    pipe = io.BytesIO()
    writer = Writer(pipe)
    writer.send(small_project().photo)
    gc.collect()
    writer.send("next")
    messages = read_messages(io.BytesIO(pipe.getvalue()))
    photo = weakref.ref(next(messages))
    assert photo() is not None
    assert next(messages) == "next"
    assert photo() is None


def test_a_writer_that_dies_in_mid_message_just_ends_the_stream():
    pipe = io.BytesIO()
    writer = Writer(pipe)
    writer.send("whole")
    whole_bytes = pipe.tell()
    writer.send(small_project())
    for length in range(whole_bytes, pipe.tell(), 997):
        assert list(read_messages(io.BytesIO(pipe.getvalue()[:length]))) == ["whole"]


def test_a_value_that_comes_back_is_its_original_and_neither_end_keeps_it_for_ever():
    def link(sender, receiver):
        reading, writing = os.pipe()
        writer = Writer(pipes.enter_context(os.fdopen(writing, "wb")), sender)
        messages = read_messages(pipes.enter_context(os.fdopen(reading, "rb")), receiver)
        return lambda message: writer.send(message) or next(messages)

    with ExitStack() as pipes:
        here, there = Identities(), Identities()
        out, back = link(here, there), link(there, here)
        mask = Mask(Box(0, 0, 2, 2), np.eye(2, dtype=bool))
        copy = out(mask)
        assert copy is not mask
        assert back(copy) is mask
        assert out(back(copy)) is copy

        back(None)  # since a reader holds its last message
        original = weakref.ref(mask)
        del mask  # and the other end has not heard so yet
        assert original() is None
        stand_in = back(copy)
        assert (stand_in.cells == copy.cells).all()
        alive = [weakref.ref(each) for each in (copy, stand_in)]
        del copy, stand_in
        back(out(None))
        assert [each() for each in alive] == [None, None]
