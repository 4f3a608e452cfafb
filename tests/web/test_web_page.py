"""The page's flows, in a real browser."""

import csv
import os
import re
import shutil
from contextlib import closing

import pytest
import soundfile
from playwright.sync_api import expect
from support import DOG, SIREN

from eargrep.indexing.lock import sole_writer
from eargrep.progress import Progress
from eargrep.web.desk import Desk

PLAYING = re.compile("playing")


def heard(page, count=1):
    page.wait_for_function("count => heard.length >= count", arg=count)
    return page.evaluate("heard.splice(0)")


def wait_until(page, condition):
    for _ in range(6000):
        if condition():
            return
        page.wait_for_timeout(20)
    pytest.fail("it never happened")


def found(page, query):
    return page.request.get("/api/search", params={"q": query}).json()["hits"]


def search(page, query, url="/"):
    page.goto(f"{url}?q={query}")
    expect(page.locator(".hit").first).to_be_visible()
    return page.locator(".hit")


def test_typing_finds_and_keys_play(page):
    page.goto("/")
    page.keyboard.type("dog barking")
    page.keyboard.press("ArrowDown")
    rows, hits = page.locator(".hit"), found(page, "dog barking")
    expect(rows.locator(".name")).to_have_text([hit["name"] for hit in hits])
    expect(rows.first).to_be_focused()
    expect(rows.first).to_contain_text("sounds like dog bark")
    assert heard(page)[0]["peak"] > 0.1

    page.keyboard.press("l")  # Looping, so that it is still playing however slow the machine.
    page.keyboard.press("ArrowDown")
    expect(rows.nth(1)).to_have_class(PLAYING)
    page.keyboard.press("Space")
    expect(rows.nth(1)).not_to_have_class(PLAYING)
    page.keyboard.press("Space")
    expect(rows.nth(1)).to_have_class(PLAYING)
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    expect(page).to_have_url(re.compile(r"\?q=dog\+barking$"))


def test_exactly_the_hit_plays_and_a_click_seeks(page):
    row, hit = search(page, "dog barking path:tape").first, found(page, "dog barking path:tape")[0]
    page.keyboard.press("ArrowDown")
    pieces = heard(page)
    expect(row).not_to_have_class(PLAYING)
    pieces += heard(page, 0)
    assert sum(piece["seconds"] for piece in pieces) == pytest.approx(hit["end"] - hit["start"], abs=0.001)
    assert hit["start"] > 120 and pieces[0]["peak"] > 0.05

    box = row.locator(".span").bounding_box()
    page.mouse.click(box["x"] + box["width"] * 0.75, box["y"] + 10)
    assert heard(page)[0]["seconds"] == pytest.approx((hit["end"] - hit["start"]) / 4, abs=0.05)


def test_a_long_hit_is_fetched_only_as_it_plays(page):
    search(page, "name:tape")
    page.keyboard.press("ArrowDown")
    assert sum(piece["seconds"] for piece in heard(page, 2)) < 30


def test_chips_filters_and_history(page):
    rows = search(page, "dog barking")
    page.get_by_role("button", name="Pin dog bark").click()
    expect(page).to_have_url(re.compile("with=category"))
    page.get_by_label("Length of the file").select_option("60..")
    expect(rows.locator(".name")).to_have_text(["tape.wma"])
    page.reload()
    expect(rows.locator(".name")).to_have_text(["tape.wma"])
    page.get_by_role("button", name="Unpin dog bark").click()
    page.get_by_role("button", name="Exclude dog bark").click()
    expect(page.get_by_role("heading", name="Nothing found")).to_be_visible()
    page.go_back()
    expect(rows.locator(".name")).to_have_text(["tape.wma"])


def test_menus_and_chips_keep_the_meaning_of_what_is_typed(page):
    rows = search(page, "creak old -cat&by=name")
    expect(rows.first).to_contain_text("file name")
    rows = search(page, "dog NOT&duration=60..")
    expect(rows.locator(".name")).to_have_text(["tape.wma"])
    search(page, "telephone THEN/120 dog barking")
    page.get_by_role("button", name=re.compile("^Pin .*phone")).first.click()
    expect(page.locator("#main")).to_have_attribute("aria-busy", "false")
    expect(rows.locator(".name")).to_have_text(["tape.wma"])
    expect(page.get_by_role("button", name="Pin dog bark")).to_have_count(0)


def test_space_plays_after_a_click_on_a_button(page):
    row = search(page, "dog barking").first
    page.get_by_role("button", name="Loop").click()
    page.keyboard.press("Space")
    expect(row).to_have_class(PLAYING)
    expect(page.get_by_role("button", name="Loop")).to_have_attribute("aria-pressed", "true")


def test_a_file_that_has_gone_leaves_the_list_when_it_is_played(page, serving, samples):
    with closing(Desk(samples.folder)) as desk, serving(desk) as url:
        rows = search(page, "dog barking&weak=1", url)
        page.keyboard.press("ArrowDown")
        expect(rows.first).to_be_focused()
        samples.forget(DOG)
        page.keyboard.press("c")
        expect(rows.filter(has_text=DOG.name)).to_have_count(0)


def test_marks_that_cannot_be_saved_are_not_dropped_in_silence(page):
    search(page, "dog barking").first.locator(".wrong").dispatch_event("click")
    page.get_by_label("Name", exact=True).fill("nobody")
    page.keyboard.press("Enter")
    expect(page.locator("#lesson")).to_contain_text("Mark one hit right")
    page.get_by_role("button", name="Done").click()
    expect(page.locator("#toast")).to_contain_text("1 mark for nobody went unsaved")


def test_a_cell_of_the_map_searches(page):
    page.goto("/")
    page.get_by_role("button", name="animals, woof").click()
    expect(page.locator(".hit", has_text=DOG.name).first).to_be_visible()


def test_a_region_of_the_file_view_is_saved_and_searched_by(page):
    search(page, "name:tape").first.locator(".name").dblclick()
    picture = page.locator("#picture")
    expect(picture).to_have_attribute("data-drawn", re.compile(r"^\d+ 0 1[23]"))
    expect(page.get_by_role("group", name="Labels").get_by_role("button", name="dog bark").first).to_be_visible()

    box = picture.bounding_box()
    page.mouse.move(box["x"] + box["width"] * 121.5 / 130, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 125.5 / 130, box["y"] + 60, steps=3)
    page.mouse.up()
    expect(page.get_by_label("From", exact=True)).to_have_value(re.compile(r"^2:01\."))
    page.keyboard.press("+")
    expect(picture).to_have_attribute("data-drawn", re.compile(r"^\d+ 6\d\."))
    with page.expect_download() as download:
        page.get_by_role("button", name="Save clip").click()
    assert soundfile.info(download.value.path()).duration == pytest.approx(4, abs=0.3)
    page.get_by_role("button", name="Find similar", exact=True).click()
    expect(page.locator(".hit", has_text=DOG.name).first).to_be_visible()
    expect(page.locator(".chip.pinned")).to_contain_text("tape.wma@2:01")


def test_names_and_words_stay_text(page, collection):
    row = search(page, "path:odd").first
    expect(row.locator(".name")).to_contain_text(collection.odd.name[-10:])
    row.locator(".name").dblclick()
    page.get_by_role("button", name="Details").click()
    expect(page.get_by_role("dialog")).to_contain_text(collection.odd.name[-10:])
    assert page.locator("img").count() == 1

    row = search(page, "said:marguerite").first
    expect(row.locator("mark")).to_contain_text("Marguerite")
    row.locator(".name").dblclick()
    expect(page.get_by_role("group", name="Transcript")).to_contain_text("Marguerite <b>")


def test_a_dropped_file_and_the_microphone_search(page):
    page.goto("/")
    dropped = page.evaluate_handle(
        """bytes => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([new Uint8Array(bytes)], "mine.ogg"));
          return transfer;
        }""",
        list(SIREN.read_bytes()),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator(".hit .name").first).to_have_text(SIREN.name)

    page.get_by_role("button", name="microphone").click()
    expect(page.locator("#recorded")).to_have_text(re.compile("[1-9]"))
    page.get_by_role("button", name="microphone").click()
    expect(page.locator(".chip.pinned")).to_contain_text("your recording")


def test_hits_are_exported(page):
    count = search(page, "dog barking").count()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert download.value.suggested_filename == "eargrep.csv"
    assert len(list(csv.DictReader(download.value.path().read_text().splitlines()))) == count


def test_weaker_matches_are_exported_only_when_asked_for(page):
    def scores(weaker):
        page.get_by_role("button", name="Export").click()
        box = page.get_by_label("With the weaker matches")
        expect(box).not_to_be_checked()
        box.set_checked(weaker)
        with page.expect_download() as download:
            page.get_by_role("button", name="CSV").click()
        with download.value.path().open(encoding="utf-8-sig", errors="replace", newline="") as file:
            return [float(row["score"]) for row in csv.DictReader(file)]

    search(page, "dog barking&weak=1")
    assert min(scores(False)) >= 0.5 > min(scores(True))


def test_a_mistake_and_a_lost_server_say_what_to_do(page):
    search(page, "dog")
    page.get_by_role("searchbox").fill("dog duration:long")
    expect(page.locator("#mistake")).to_contain_text("takes a number or a range")
    page.route("**/api/search*", lambda route: route.abort())
    page.get_by_role("searchbox").fill("dog barking")
    expect(page.locator("#after")).to_contain_text("eargrep serve")
    page.unroute("**/api/search*")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".hit").first).to_be_visible()


def test_an_empty_library_fills_while_the_page_is_open(page, serving, library, folder):
    shutil.copy2(DOG, folder)
    (folder / "broken.wav").write_text("not audio")
    with closing(Desk(library.folder)) as desk, serving(desk) as url:
        page.goto(url)
        expect(page.get_by_role("heading", name="The library is empty")).to_be_visible()
        page.keyboard.type("dog barking")
        with sole_writer(library._db, Progress()):  # Or the run could be over before the page has looked.
            desk.watch([folder], {"speech": "never"})
            expect(page.get_by_role("progressbar").first).to_be_visible()
        expect(page.locator(".hit .name").first).to_have_text(DOG.name)
        page.get_by_role("button", name="1 skipped").click()
        expect(page.get_by_role("dialog")).to_contain_text("broken.wav")
        (folder / "broken.wav").unlink()
        wait_until(page, lambda: not page.request.get(f"{url}api/status").json()["skipped"])


def test_a_run_between_two_looks_is_noticed_at_the_next(page, serving, samples, folder):
    with closing(Desk(samples.folder)) as desk, serving(desk) as url:
        page.add_init_script("performance.now = () => 0")  # It would ask again after a while in any case.
        page.goto(url)
        count, held = samples.status().files, []
        expect(page.locator("#holdings")).to_contain_text(f"{count} files")
        page.route("**/api/activity*", lambda look: held.append(look), times=1)
        wait_until(page, lambda: held)
        os.utime(shutil.copy(DOG, folder), (0, 0))
        desk.watch([folder], {"speech": "never"})
        wait_until(page, lambda: not desk.indexing)
        held[0].continue_()
        expect(page.locator("#holdings")).to_contain_text(f"{count + 1} files")


def test_a_narrow_dark_window_fits_and_every_control_has_a_name(page):
    page.set_viewport_size({"width": 340, "height": 700})
    search(page, "dog barking").first.locator(".name").dblclick()
    page.get_by_role("button", name="light and dark").click()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert page.evaluate("[document.documentElement, main].every(box => box.scrollWidth <= box.clientWidth)")
    assert not re.findall(
        r"- (?:button|combobox|textbox|searchbox|link)(?! \").*", page.locator("body").aria_snapshot()
    )


def test_the_api_page_loads_from_this_server_alone(page):
    page.goto("/docs")
    expect(page.get_by_text("/api/files/{file}/audio")).to_be_visible()


def test_marks_teach_rank_again_and_are_kept(page, desk):
    rows = search(page, "dog barking")
    page.keyboard.press("ArrowDown")
    expect(rows.first).to_be_focused()
    page.keyboard.press("y")
    expect(page.get_by_label("Name", exact=True)).to_have_value("dog-barking")
    page.keyboard.press("Enter")
    expect(page.get_by_role("searchbox")).to_have_value("event:dog-barking")
    expect(rows.last).to_contain_text("detector")

    page.keyboard.press("End")
    wrong = page.locator(".hit[aria-selected=true] .name").text_content()
    page.keyboard.press("n")
    expect(page.locator("#lesson")).to_contain_text("1 example and 1 counter-example saved")
    assert [example.positive for example in desk.library.detectors.examples("dog-barking")] == [True, False]
    assert desk.library.detectors.examples("dog-barking")[1].path.endswith(wrong[-4:])
    page.reload()
    page.locator(".hit[data-mark=right] .right").first.dispatch_event("click")
    assert "Learning" not in page.locator("#lesson").text_content()


def test_the_file_view_shows_each_detector_as_it_is_taught(page, desk):
    for name in ("rex", "spot"):
        desk.library.teach(name, DOG)
    rows = search(page, "dog barking path:ZOOM")
    page.keyboard.press("ArrowDown")
    expect(rows.first).to_be_focused()
    page.keyboard.press("Enter")
    lanes = page.get_by_role("group", name="Detectors")
    expect(lanes.filter(has_text="rex")).to_have_text("rex")
    page.get_by_role("button", name="Teach from it", exact=True).click()
    page.get_by_label("Name", exact=True).fill("fido")
    page.keyboard.press("Enter")
    for name in ("fido", "rex", "spot"):
        expect(lanes.filter(has_text=name)).to_have_text(name)
