//go:build live && linux

package browser

import (
	"io"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// handing makes files in the page, and gives them to it as the clipboard, a drag or the picker would.
const handing = `
	window.file = (name, content, type = "") => new File([content], name, {type});
	window.png = async name => {
		const canvas = new OffscreenCanvas(800, 500), pen = canvas.getContext("2d");
		pen.fillStyle = "#2a6ad0";
		pen.fillRect(0, 0, 800, 500);
		pen.clearRect(300, 100, 100, 100);
		return file(name, await canvas.convertToBlob(), "image/png");
	};
	const transfer = files => files.reduce((all, one) => (all.items.add(one), all), new DataTransfer());
	const fire = (selector, type, data) => $(selector).dispatchEvent(Object.assign(new Event(type, {bubbles: true, cancelable: true}), data));
	window.paste = (...files) => fire("main textarea", "paste", {clipboardData: transfer(files)});
	window.drop = (selector, ...files) => fire(selector, "drop", {dataTransfer: transfer(files)});
	window.pick = (...files) => ($("[type=file]").files = transfer(files).files, fire("[type=file]", "change"));
	window.chips = () => $$(".chips .about > :first-child").map(el => el.textContent).join();`

func TestFilesAreAttachedAndNoneIsLostOrOpened(t *testing.T) {
	p := newPage(t)
	p.OnLoad(handing)
	thread, html := p.Thread(), "<script>planted=1</script>"
	p.signIn("threads/" + thread)
	p.Write(".composer textarea", "attached")
	p.Run(`paste(await png("shot.png")); drop(".timeline", file("page.html", %s, "text/html"));
		pick(file("core", "\0\1"), file("empty", ""), file("huge", new Uint8Array(20 << 20)))`, quote(html))
	p.See(".composer .error", "empty is empty, or is a folder. huge was not attached: a prompt takes 20.0 MiB")
	p.Until(`chips() === "shot.png,page.html,core" && $(".chips canvas")`)
	p.Assert(`!drop("nav", file("stray", "a")) && await drawn() && chips() === "shot.png,page.html,core"`)
	p.look("attaching")

	p.Click(".composer button", "Send")
	p.See(".toasts", `"core" is not a PNG`)
	p.Assert(`chips() === "shot.png,page.html,core" && $(".composer textarea").value === "attached"`)
	p.Click(`[aria-label="Remove: core"]`, "")

	// A reload loses the contents, and says so. What is then sent again is still run once.
	p.proxy.apply(onlyPosts(on("/runs", loseReply)))
	p.Click(".composer button", "Send")
	p.See(".toasts", "did not reply")
	p.proxy.apply(nil)
	p.Reload()
	p.Click(".composer button", "Send")
	p.See(".toasts", "Attach shot.png again")
	p.Run(`pick(await png("shot.png"), file("page.html", %s, "text/html"))`, quote(html))
	p.Until(`chips() === "shot.png,page.html" && $(".chips canvas") && !find(".chip", "again")`)
	p.Click(".composer button", "Send")
	p.Until(`chips() === "" && $(".composer textarea").value === ""`)
	runs := p.runsOf(thread)
	if len(runs) != 1 || len(runs[0].Attachments) != 2 || runs[0].Attachments[0].MediaType != "image/png" {
		t.Fatalf("the runs are %+v", runs)
	}
	content := rig.Must(p.Attachment(p.Context(), runs[0].ID, 1))
	defer content.Close()
	if got := string(rig.Must(io.ReadAll(content))); got != html {
		t.Errorf("the file arrived as %q", got)
	}

	p.Until(`$(".thumbnail canvas").getContext("2d").getImageData(5, 5, 1, 1).data[3] === 255`)
	p.look("attached")
	p.Click(".thumbnail", "")
	p.Until(`$(".enlarged canvas").width === 800`)
	p.look("enlarged")
	p.Press(browse.Escape)
	p.Run(`HTMLAnchorElement.prototype.click = function () { window.savedAs = this.download };
		URL.createObjectURL = blob => (window.saved = blob, "#")`)
	p.Click(".attached button", "page.html")
	p.Until(`savedAs === "page.html" && saved.type === "application/octet-stream" && saved.size === %d`, len(html))
}

func TestAThreadStartsWithANameAModelABudgetAndFiles(t *testing.T) {
	p := newPage(t)
	p.OnLoad(handing)
	rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: p.Home, Name: "cart"}))
	p.signIn("new")
	p.Write("[name=prompt]", "settings;attached")
	p.Run(`paste(await png("shot.png")); drop("form", file("core", "\0\1"))`)
	p.Write("[name=name]", "cart")
	p.Write("[name=effort]", "high")
	if len(p.proxy.pathsEndingIn("/models")) > 0 {
		t.Error("the models were listed unasked")
	}
	p.Click("button", "List its models")
	p.choose(".model select", "large")
	p.Click("summary", "Budget")
	p.Write("[name=max_tokens]", "5000")
	p.Click("button", "Start thread")
	p.See(".error", "is taken by thread")
	p.Assert(`chips() === "shot.png,core" && $("[name=model]").value === "large"`)
	p.look("new-filled")

	// The thread is made, and the prompt that is refused waits in its composer.
	p.Run(`$("[name=name]").value = "cart-2"`)
	p.Click("button", "Start thread")
	p.See(".toasts", "is not a PNG")
	p.Click(`.composer [aria-label="Remove: core"]`, "")
	p.Click(".composer button", "Send")
	p.See(".markdown", "large high[imageimage/png")
	p.See("h1", "cart-2")
	thread := get[record.Thread](p, p.threadShown())
	if thread.MaxTokens != 5000 {
		t.Errorf("the thread is %+v", thread)
	}

	// Efforts that are known beforehand are a list. The stub's are not, so the proxy adds them.
	p.proxy.apply(rewriting(`"features":`, `"efforts":["low","high"],"features":`))
	p.Reload()
	p.Click("[aria-label=More]", "")
	p.Click(".menu button", "Settings")
	p.Until(`$("dialog [aria-label=Effort]").value === "high"`)
	p.choose("dialog [aria-label=Effort]", "low")
	p.Run(`$("dialog [name=name]").value = "till"; $("dialog [name=model]").value = "unlisted"`)
	p.Click("dialog button", "Save")
	p.See(".heading", "stub unlisted low")
	p.visit("threads/till")
	p.Until(`location.hash === %q && find("h1", "till")`, "#/threads/"+thread.ID)
}
