
// The class, the word and the ports of a pair's verdict.
function verdictOf(view, from, to) {
  const [shade, access, port] = [view.shade(from, to), view.plane.access(from, to), view.port?.text];
  if (!shade) return ["", "Policy has no say", ""];
  if (shade === "closed") return ["deny", "Denied", port ?? "all"];
  if (shade === "undecided") return ["doubt", "Undecided", port ?? access.text.replace("undecided: ", "")];
  return ["allow", "Allowed", port ?? access.text];
}

// The steps that bear on the chosen port. What Calico drops from every pod shows only where it is asked for, or where the
// other end would let it in.
function relevantLegs(view, legs) {
  const guarded = legs.flatMap(({ steps }) => steps.filter(({ guard }) => guard).flatMap(({ ranges }) => ranges));
  const isGuarded = ([first, last]) => covers(guarded, { first, last });
  const isWanted = legs.some(({ steps }) => steps.some(({ action, ranges }) => action === "allow" && ranges.some(isGuarded)));
  const matters = ({ ranges, guard }) => (view.port ? overlaps(ranges, view.port) : !guard || isWanted);
  return legs.map(({ title, steps }) => ({ title, steps: steps.filter(matters) }));
}

// A step's text, in which "and 3 more" opens.
function reasonOf({ text, more }) {
  const count = ` and ${more.length} more`;
  const at = more.length ? text.lastIndexOf(count) : -1;
  if (at < 0) return [text];
  const button = moreButton(count.trim(), () => [element("span", "", `, ${more.join(", ")}`)]);
  return [text.slice(0, at), element("span", "more", " ", button), text.slice(at + count.length)];
}

function notesOn(view, from, to) {
  if (!view.plane.access(from, to)) return [];
  const legs = view.shade(from, to) === "closed" ? [] : relevantLegs(view, view.plane.legs(from, to, view.port));
  const remedies = view.plane.access(from, to).undecided.length ? legs.flatMap(({ steps }) => steps.map(({ remedy }) => remedy)) : [];
  const notes = [...view.plane.notes(from, to), ...new Set(remedies.filter(Boolean).map((remedy) => `to decide it, ${remedy}`))];
  if (isInvalid(view.port) && !view.plane.hasPod(from, to)) notes.push(`unless it is untracked, ${map.invalid.text}`);
  return notes.map((note) => element("p", "note warn", `Note: ${note}`));
}

// Every step of a pair's packets.
function explanation(view, from, to) {
  if (!view.plane.access(from, to)) {
    const why = from === to ? "Traffic to a pod's own address never leaves it." : "These packets neither leave nor reach a pod.";
    return element("p", "quiet", why);
  }
  const item = (step) => {
    const tone = step.doubtful ? "doubt" : step.action;
    const action = element("b", tone, step.doubtful ? `may ${step.action}` : step.action);
    return element("li", tone, action, ` ${view.port?.text ?? step.traffic}`, element("p", "quiet", reasonOf(step)));
  };
  const leg = ({ title, steps }) => (steps.length ? [element("h4", "", title), element("ol", "", steps.map(item))] : []);
  return element("div", "why", relevantLegs(view, view.plane.legs(from, to, view.port)).flatMap(leg));
}

// The rules that let a pair's packets through, or else those that stop them, in a few lines.
function shortReasons(view, from, to) {
  const shade = view.shade(from, to);
  if (shade === "unguarded") return [element("p", "quiet", "no policy applies at either end")];
  const { allowed, undecided } = view.plane.access(from, to);
  const isMet = ({ ranges }) => ranges.some(([first, last]) => overlaps([...allowed, ...undecided], { first, last }));
  const legs = relevantLegs(view, view.plane.legs(from, to, view.port));
  const stops = ({ steps }) => !steps.some(({ action }) => action === "allow");
  const deciding =
    shade === "closed"
      ? (legs.some(stops) ? legs.filter(stops) : legs).flatMap(({ steps }) => steps).filter(({ action }) => action === "deny")
      : legs.flatMap(({ steps }) => steps).filter((step) => step.written && (step.action === "allow" || step.doubtful) && isMet(step));
  return [...new Map(deciding.map((step) => [step.text, step])).values()].slice(0, 4).map((step) => element("p", "quiet", reasonOf(step)));
}
