Attribute VB_Name = "XlfuncsRibbon"
' The callbacks of the tab (see ribbon.py). Each takes an IRibbonControl, which no cell can supply.
Option Explicit
Option Private Module

Private Const PLAIN_WORKBOOK As Long = 51
Private Const MACRO_WORKBOOK As Long = 52

Private lastRequest As String  ' Offered again, so that a slip or one more limit needs no retyping.

Public Sub XlfuncsOpenTemplate(control As IRibbonControl)
    Dim links As New XlfuncsLinks
    On Error GoTo failed
    links.Reconnect Workbooks.Add(Ask("template", Array(control.Tag))), True  ' Add opens an unsaved copy.
    If links.Failures > 0 Then Tell links.Report()
    Exit Sub
failed:
    Tell Err.Description
End Sub

Public Sub XlfuncsRunOnCopy(control As IRibbonControl)
    RunOnCopy control.Tag, ""
End Sub

Public Sub XlfuncsOptimize(control As IRibbonControl)
    Dim request As String
    request = InputBox("Type the goal, and any limits after semicolons. For example:" & vbLf & vbLf & _
        "maximize NPV; Fits>=95%" & vbLf & "minimize P90 of Cost" & vbLf & vbLf & _
        "To run the model that is set up in Excel's Solver, type Solver.", "xlfuncs", lastRequest)
    If Trim(request) = "" Then Exit Sub
    lastRequest = request
    RunOnCopy control.Tag, request
End Sub

Public Sub XlfuncsReconnect(control As IRibbonControl)
    Dim links As New XlfuncsLinks
    On Error GoTo failed
    links.Reconnect BookInUse(), True
    Tell links.Report()
    Exit Sub
failed:
    Tell Err.Description
End Sub

Public Sub XlfuncsExplain(control As IRibbonControl)
    Dim reason As String
    On Error Resume Next  ' No cell may be selected.
    reason = XlfuncsReason(ActiveCell)
    If reason = "" Then reason = "No refusal is known for this cell. Select the first cell in which the error arises."
    Tell reason
End Sub

Public Sub XlfuncsOpenHelp(control As IRibbonControl)
    On Error GoTo failed
    CreateObject("Shell.Application").ShellExecute Ask("help_page", Array())
    Exit Sub
failed:
    Tell Err.Description
End Sub

' Runs one of buttons.JOBS on a copy of the workbook as it stands, and opens the result.
Private Sub RunOnCopy(ByVal job As String, ByVal request As String)
    Dim book As Object, extension As String, target As Variant, scratch As String, outcome As String
    On Error GoTo failed
    Set book = BookInUse()
    If book.FileFormat <> PLAIN_WORKBOOK And book.FileFormat <> MACRO_WORKBOOK Then
        Err.Raise 1000, , "Save " & book.Name & " as .xlsx or .xlsm first."
    End If
    extension = IIf(book.FileFormat = MACRO_WORKBOOK, ".xlsm", ".xlsx")
    target = Ask("suggested_name", Array(job, book.FullName, extension))
    target = Application.GetSaveAsFilename(target, "Excel workbook,*" & Right(target, 5))
    If VarType(target) <> vbString Then Exit Sub
    scratch = Ask("scratch_file", Array(extension))
    book.SaveCopyAs scratch
    If request = "" Then
        outcome = RunJob(Array(job, scratch, target, book.Name))
    Else
        outcome = RunJob(Array(job, scratch, target, book.Name, request))
    End If
    Tell outcome & OpenResult(scratch, target)
    Exit Sub
failed:
    Tell Err.Description
End Sub

' With alerts on, Excel interrupts a long run to say that it is waiting for another application.
Private Function RunJob(ByVal arguments As Variant) As String
    Dim hadAlerts As Boolean, failure As Long, reason As String
    hadAlerts = Application.DisplayAlerts
    Application.DisplayAlerts = False
    XlfuncsSay "xlfuncs is working on a copy. Excel waits until it ends."
    On Error Resume Next  ' The alerts are restored whatever happens.
    RunJob = Ask("run_on_copy", arguments)
    failure = Err.Number: reason = Err.Description
    On Error GoTo 0
    Application.DisplayAlerts = hadAlerts
    XlfuncsSay ""
    If failure <> 0 Then Err.Raise 1000, , reason
End Function

' Opens the result, and returns anything more to tell. Python cannot write to OneDrive or SharePoint, so Excel saves
' it there, and asks before it replaces a file.
Private Function OpenResult(ByVal scratch As String, ByVal target As String) As String
    Dim written As String, result As Object
    written = Ask("result_file", Array(scratch, target))
    Set result = Workbooks.Open(written, 0)
    If written = target Then Exit Function
    On Error GoTo unsaved
    result.SaveAs target
    On Error GoTo 0
    Ask "discard_result", Array(scratch)
    Exit Function
unsaved:
    OpenResult = vbLf & vbLf & "It is open, but Excel did not save it to " & target & ". Use File > Save As."
End Function

Private Function BookInUse() As Object
    If ActiveWorkbook Is Nothing Then Err.Raise 1000, , "Open a workbook first, and enable editing."
    Set BookInUse = ActiveWorkbook
End Function

Private Function Ask(ByVal action As String, ByVal arguments As Variant) As String
    Dim buttons As New XlfuncsButtons
    Ask = buttons.Ask(action, arguments)
End Function

Private Sub Tell(ByVal message As String)
    MsgBox message, vbInformation, "xlfuncs"
End Sub
