package claude

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// planTool asks to leave plan mode, and has the plan in its input.
const planTool = "ExitPlanMode"

// maxTodos is how many are remembered. Past it, the oldest is forgotten.
const maxTodos = 200

// todo is an entry of a checklist. TodoWrite gives a whole list, and the Task tools change one that all agents share.
type todo struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	Content string `json:"content"` // TodoWrite's word for that
	Status  string `json:"status"`
}

// writesChecklist names the tools that are shown as the checklist, and by themselves only if they fail.
func writesChecklist(tool string) bool {
	return tool == "TodoWrite" || tool == "TaskCreate" || tool == "TaskUpdate"
}

// isRefusal is for TaskUpdate, which reports no error when it does nothing.
func isRefusal(output json.RawMessage) bool {
	var result struct {
		Success *bool `json:"success"`
	}
	return json.Unmarshal(output, &result) == nil && result.Success != nil && !*result.Success
}

// checklistWritten takes a call that has succeeded.
func (c *codec) checklistWritten(step *provider.Step, t *tool, output json.RawMessage) {
	var input struct {
		todo
		Task  string `json:"taskId"`
		Todos []todo `json:"todos"`
	}
	var made struct {
		Task todo `json:"task"`
	}
	_ = wire.UnmarshalInput(t.input, &input) // Claude has accepted it
	_ = json.Unmarshal(output, &made)        // only TaskCreate's is needed, for the id
	if t.name != "TodoWrite" {
		input.ID = cmp.Or(input.Task, made.Task.ID)
		c.changeTodo(input.todo)
		input.Todos = c.checklist
	}
	var plan provider.Planned
	for _, entry := range input.Todos {
		status := cmp.Or(map[string]record.Status{"in_progress": record.Running, "completed": record.Completed}[entry.Status], record.Pending)
		plan.Steps = append(plan.Steps, record.Step{Text: cmp.Or(entry.Subject, entry.Content, "Task "+entry.ID), Status: status})
	}
	if len(plan.Steps) > 0 {
		step.Emit(t.from, plan)
	}
}

func (c *codec) changeTodo(change todo) {
	switch i := slices.IndexFunc(c.checklist, func(old todo) bool { return old.ID == change.ID }); {
	case change.Status == "deleted":
		c.checklist = slices.DeleteFunc(c.checklist, func(old todo) bool { return old.ID == change.ID })
	case i < 0:
		c.checklist = wire.AppendLatest(c.checklist, change, maxTodos)
	default:
		old := c.checklist[i]
		c.checklist[i] = todo{ID: old.ID, Subject: cmp.Or(change.Subject, old.Subject), Status: cmp.Or(change.Status, old.Status)}
	}
}

// savedChecklist reads that of a conversation which is resumed, since a change names an entry only by its number.
func savedChecklist(at profile.Place, conversation string) (checklist []todo) {
	if !isConversationID(conversation) {
		return nil
	}
	dir := filepath.Join(configDir(at), "tasks", conversation)
	files, _ := disk.Entries(dir, maxTodos)
	for _, file := range files {
		var entry todo
		text, _ := disk.ReadFile(filepath.Join(dir, file.Name()))
		if json.Unmarshal(text, &entry) == nil && entry.ID != "" {
			checklist = append(checklist, entry)
		}
	}
	slices.SortFunc(checklist, func(a, b todo) int { return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID)) })
	return checklist
}

// planIn returns the plan in a call's input, and whether the input has any more that a person should see.
func planIn(input []byte) (plan string, hasMore bool) {
	var fields map[string]any
	_ = json.Unmarshal(input, &fields) // then it has no plan
	plan, _ = fields["plan"].(string)
	delete(fields, "plan")
	delete(fields, "planFilePath")
	return plan, len(fields) > 0
}
